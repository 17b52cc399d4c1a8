#nullable enable
using System;
using Fabula.Interop;

namespace Fabula
{
    /// <summary>A class, which includes those that expand it, or an REA type.</summary>
    public sealed unsafe class EntityType
    {
        private readonly Vm vm;
        private Entity[] entities = Array.Empty<Entity>();

        internal EntityType(Vm vm, string name) => (this.vm, Name) = (vm, name);

        public string Name { get; }

        /// <summary>How many live.</summary>
        public int Count => Fill(default);

        /// <summary>The field <c>state</c> is a string: the name of the entity's state.</summary>
        public Field<T> Field<T>(string name) => new Field<T>(vm, Name, vm.LookUp(MemberKind.Field, Name, name));

        /// <summary>A function that doesn't wait.</summary>
        public Method<T> Method<T>(string name) => new Method<T>(vm, vm.LookUp(MemberKind.Method, Name, name));

        /// <summary>A procedure that doesn't wait, or a function of any type.</summary>
        public Method<Value> Method(string name) => Method<Value>(name);

        /// <summary>The fields are a record. They are set before the first <c>init</c> runs.</summary>
        public Entity Spawn(Value fields = default)
        {
            using Vm.Scope scope = vm.Enter();
            FabulaValue* record = fields.IsNone ? null : vm.Scratch.Put(fields);
            ulong entity;
            vm.Check(Native.fabula_spawn(scope.Handle, vm.Scratch.Name(Name), record, &entity));
            return new Entity(entity);
        }

        /// <summary>Those that live, oldest first, in an array that the next call uses again.</summary>
        public ReadOnlySpan<Entity> GetAll()
        {
            int count = Fill(entities);
            if (count > entities.Length) Fill(entities = new Entity[Math.Max(count, 2 * entities.Length)]);
            return new ReadOnlySpan<Entity>(entities, 0, count);
        }

        private int Fill(Span<Entity> room)
        {
            using Vm.Scope scope = vm.Enter();
            nuint count;
            fixed (Entity* start = room)
            {
                vm.Check(Native.fabula_entities(
                    scope.Handle, vm.Scratch.Name(Name), (ulong*)start, (nuint)room.Length, &count));
            }
            return (int)count;
        }
    }
}
