#nullable enable
using System;
using System.Text;

namespace Fabula.Interop
{
    /// <summary>
    /// Copies what the runtime lends. It remembers short texts, so that a state or an effect's name is no new string in
    /// each frame.
    /// </summary>
    internal sealed unsafe class Reader
    {
        private const int Slots = 1024;
        private const int LongestRemembered = 64;

        private readonly string?[] texts = new string?[Slots];
        private int remembered;

        public static string Copy(byte* text) => text == null ? "" : Encoding.UTF8.GetString(text, LengthOf(text));

        public string Text(byte* text) => Text(text, LengthOf(text));

        /// <summary>Without <paramref name="named"/>, an entity is only its handle.</summary>
        public Value Read(FabulaValue* value, bool named = true) => value->kind switch
        {
            Kind.None => Value.None,
            Kind.Bool => new Value(value->integer != 0),
            Kind.Int => new Value(value->integer),
            Kind.Real => new Value(value->real),
            Kind.Point => new Value(new Point(value->point.x, value->point.y)),
            Kind.String => new Value(TextOf(value)),
            Kind.Name when !named && value->entity != 0 => new Value(new Entity(value->entity)),
            Kind.Name => new Value(TextOf(value), new Entity(value->entity)),
            Kind.List or Kind.Record or Kind.Dictionary => ReadItems(value),
            _ => throw new NotSupportedException($"the runtime gave a value of the unknown kind {value->kind}"),
        };

        private static int LengthOf(byte* text)
        {
            int length = 0;
            while (text[length] != 0) ++length;
            return length;
        }

        private string TextOf(FabulaValue* value) => Text(value->text, checked((int)value->size));

        private Value ReadItems(FabulaValue* value)
        {
            bool paired = value->kind == Kind.Dictionary;
            var values = new Value[checked((int)value->size) / (paired ? 2 : 1)];
            Value[]? keys = paired ? new Value[values.Length] : null;
            string[]? names = value->kind == Kind.List ? null : new string[values.Length];
            FabulaValue* item = value->items;
            for (int i = 0; i < values.Length; ++i, ++item)
            {
                if (keys != null) keys[i] = Read(item++);
                if (names != null) names[i] = Text(item->key);
                values[i] = Read(item);
            }
            return new Value(value->kind, values, names, keys);
        }

        private string Text(byte* bytes, int size)
        {
            if (size == 0) return "";
            if (size > LongestRemembered) return Encoding.UTF8.GetString(bytes, size);
            char* buffer = stackalloc char[LongestRemembered];
            var text = new ReadOnlySpan<char>(buffer, Encoding.UTF8.GetChars(bytes, size, buffer, LongestRemembered));

            if (remembered == Slots / 2)
            {
                Array.Clear(texts, 0, Slots);
                remembered = 0;
            }
            uint hash = 2166136261; // FNV-1a.
            foreach (char character in text) hash = unchecked((hash ^ character) * 16777619);
            uint slot = hash % Slots;
            for (; texts[slot] is string known; slot = (slot + 1) % Slots)
            {
                if (text.SequenceEqual(known.AsSpan())) return known;
            }
            ++remembered;
            return texts[slot] = text.ToString();
        }
    }
}
