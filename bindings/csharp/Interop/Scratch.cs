#nullable enable
using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Fabula.Interop
{
    /// <summary>
    /// Unmanaged memory for what calls pass in. It is a stack, since a callback makes calls while its caller's
    /// arguments are still in use.
    /// </summary>
    internal sealed unsafe class Scratch
    {
        private const int BlockSize = 16 * 1024;
        private const int Alignment = 8;
        private const int DeepestValue = 256;

        private byte* block;
        private int used;

        // What doesn't fit the block has an allocation of its own, which starts with the address of the one before.
        private IntPtr overflow;

        public Mark Top => new Mark(used, overflow);

        public void Release(Mark mark)
        {
            used = mark.Used;
            while (overflow != mark.Overflow)
            {
                IntPtr last = overflow;
                overflow = *(IntPtr*)last;
                Marshal.FreeHGlobal(last);
            }
        }

        public void Free()
        {
            Release(default);
            Marshal.FreeHGlobal((IntPtr)block);
            block = null;
        }

        public T* Take<T>(int count) where T : unmanaged
        {
            long size = ((long)count * sizeof(T) + Alignment - 1) & -Alignment;
            if (size > BlockSize - used)
            {
                IntPtr own = Marshal.AllocHGlobal(new IntPtr(Alignment + size));
                *(IntPtr*)own = overflow;
                overflow = own;
                return (T*)(own + Alignment);
            }
            if (block == null) block = (byte*)Marshal.AllocHGlobal(BlockSize);
            byte* start = block + used;
            used += (int)size;
            return (T*)start;
        }

        /// <summary>As a C string, where a zero would silently cut it short.</summary>
        public byte* Name(string? name)
        {
            if (name == null) return null;
            if (name.Contains('\0', StringComparison.Ordinal))
            {
                throw new FabulaException(Status.Misuse, "a name holds a zero character");
            }
            return Text(name, out _);
        }

        public FabulaValue* Put(in Value value)
        {
            FabulaValue* place = Take<FabulaValue>(1);
            Write(value, place, 0);
            return place;
        }

        public FabulaValue* Put(ReadOnlySpan<Value> values)
        {
            FabulaValue* places = Take<FabulaValue>(values.Length);
            for (int i = 0; i < values.Length; ++i) Write(values[i], places + i, 0);
            return places;
        }

        private byte* Text(string text, out nuint size)
        {
            int count = Encoding.UTF8.GetByteCount(text);
            byte* bytes = Take<byte>(count + 1);
            fixed (char* characters = text) Encoding.UTF8.GetBytes(characters, text.Length, bytes, count);
            bytes[count] = 0;
            size = (nuint)count;
            return bytes;
        }

        private void Write(in Value value, FabulaValue* place, int depth)
        {
            *place = default;
            place->kind = value.Kind;
            switch (value.Kind)
            {
                case Kind.None: break;
                case Kind.Bool: place->integer = value.AsBool() ? 1 : 0; break;
                case Kind.Int: place->integer = value.AsInt(); break;
                case Kind.Real: place->real = value.AsReal(); break;
                case Kind.Point: (place->point.x, place->point.y) = value.AsPoint(); break;
                case Kind.Name when value.IsEntity: place->entity = value.AsEntity().Handle; break;
                case Kind.Name or Kind.String: place->text = Text(value.AsText(), out place->size); break;
                default: WriteItems(value, place, depth + 1); break;
            }
        }

        private void WriteItems(in Value value, FabulaValue* place, int depth)
        {
            if (depth > DeepestValue) throw new FabulaException(Status.Misuse, "a value is nested too deep");
            int count = value.Kind == Kind.Dictionary ? 2 * value.Count : value.Count;
            FabulaValue* item = place->items = Take<FabulaValue>(count);
            place->size = (nuint)count;
            for (int i = 0; i < value.Count; ++i, ++item)
            {
                if (value.Kind == Kind.Dictionary) Write(value.KeyAt(i), item++, depth);
                Write(value[i], item, depth);
                if (value.Kind == Kind.Record) item->key = Name(value.KeyAt(i).AsText());
            }
        }

        internal readonly struct Mark
        {
            public readonly int Used;
            public readonly IntPtr Overflow;

            public Mark(int used, IntPtr overflow) => (Used, Overflow) = (used, overflow);
        }
    }
}
