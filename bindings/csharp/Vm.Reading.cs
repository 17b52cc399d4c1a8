#nullable enable
using System;
using Fabula.Interop;

namespace Fabula
{
    // Reading and writing by name, for what is done now and then. A write runs nothing.
    public sealed unsafe partial class Vm
    {
        public Value GetGlobal(string name)
        {
            using Scope scope = Enter();
            FabulaValue value;
            Check(Native.fabula_get_global(handle, Scratch.Name(name), &value));
            return Reader.Read(&value);
        }

        public void SetGlobal(string name, Value value)
        {
            using Scope scope = Enter();
            Check(Native.fabula_set_global(handle, Scratch.Name(name), *Scratch.Put(value)));
        }

        /// <summary>The oldest entity of this name, or else the REA row, or else none.</summary>
        public Entity Find(string name)
        {
            using Scope scope = Enter();
            ulong entity;
            Status status = Check(Native.fabula_find(handle, Scratch.Name(name), &entity), Status.Refused);
            return status == Status.Ok ? new Entity(entity) : Entity.None;
        }

        /// <summary>The field <c>state</c> is the name of the entity's state.</summary>
        public Value GetField(Entity entity, string name)
        {
            using Scope scope = Enter();
            FabulaValue value;
            Check(Native.fabula_get_field(handle, entity.Handle, Scratch.Name(name), &value));
            return Reader.Read(&value);
        }

        public void SetField(Entity entity, string name, Value value)
        {
            using Scope scope = Enter();
            Check(Native.fabula_set_field(handle, entity.Handle, Scratch.Name(name), *Scratch.Put(value)));
        }

        /// <summary>A field of numbers, bools or points in all the rows of an REA type, oldest first.</summary>
        public T[] GetColumn<T>(string type, string field)
        {
            using Scope scope = Enter();
            FabulaColumn column;
            Check(Native.fabula_column(handle, Scratch.Name(type), Scratch.Name(field), &column));
            var values = new T[(int)column.count];
            Columns.Read(&column, Conversion.Of<T>(), values);
            return values;
        }

        /// <summary>A list with each row's name, such as <c>keep</c> or <c>Soldier#7</c>.</summary>
        public Value GetNames(string type)
        {
            using Scope scope = Enter();
            FabulaValue names;
            Check(Native.fabula_get_names(handle, Scratch.Name(type), &names));
            return Reader.Read(&names);
        }

        public Value GetCell(string type, string field, int row)
        {
            using Scope scope = Enter();
            FabulaValue value;
            Check(Native.fabula_get_cell(handle, Scratch.Name(type), Scratch.Name(field), (nuint)row, &value));
            return Reader.Read(&value);
        }

        public void SetCell(string type, string field, int row, Value value)
        {
            using Scope scope = Enter();
            Check(Native.fabula_set_cell(
                handle, Scratch.Name(type), Scratch.Name(field), (nuint)row, *Scratch.Put(value)));
        }

        /// <summary>Creates a row, as a world file does. The fields are a record; those left out are zero.</summary>
        public void AddRow(string type, string? name = null, Value fields = default)
        {
            using Scope scope = Enter();
            Check(Native.fabula_add_row(handle, Scratch.Name(type), Scratch.Name(name), *Scratch.Put(fields)));
        }

        /// <summary>Which tiles of a map are solid, by <c>[y, x]</c>. Without a name, of the first.</summary>
        public bool[,] GetTiles(string? name = null)
        {
            using Scope scope = Enter();
            byte* solid;
            uint width, height;
            Check(Native.fabula_get_tiles(handle, Scratch.Name(name), &solid, &width, &height));
            var tiles = new bool[height, width];
            for (int y = 0; y < height; ++y)
            {
                for (int x = 0; x < width; ++x) tiles[y, x] = *solid++ != 0;
            }
            return tiles;
        }

        /// <summary>A record of <c>name</c>, <c>width</c>, <c>height</c> and <c>rows</c>, or none.</summary>
        public Value GetMap(string? name = null)
        {
            using Scope scope = Enter();
            FabulaValue map;
            Check(Native.fabula_get_map(handle, Scratch.Name(name), &map));
            return Reader.Read(&map);
        }

        /// <summary>All that there is to draw: a record whose members docs/embedding.md lists.</summary>
        public Value Look()
        {
            using Scope scope = Enter();
            FabulaValue view;
            Check(Native.fabula_look(handle, &view));
            return Reader.Read(&view);
        }

        /// <summary>During an effect or an offer: a record of <c>id</c> and <c>tags</c> for each line.</summary>
        public Value GetLines()
        {
            using Scope scope = Enter();
            FabulaValue lines;
            Check(Native.fabula_get_lines(handle, &lines));
            return Reader.Read(&lines);
        }
    }
}
