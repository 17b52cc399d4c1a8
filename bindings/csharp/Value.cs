#nullable enable
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;

namespace Fabula
{
    public enum Kind
    {
        None,
        Bool,
        Int,
        Real,
        String,
        Point,

        /// <summary>An entity, thing, room, direction or enum member. A string may be passed for one.</summary>
        Name,
        List,
        Record,
        Dictionary,
    }

    /// <summary>
    /// A script's value of any type. It is a copy that never changes, so it can be kept. Only texts and collections
    /// hold an object. Asking one for what it isn't throws <see cref="InvalidCastException"/>.
    /// </summary>
    public readonly struct Value : IEquatable<Value>
    {
        private readonly long bits;
        private readonly double y;
        private readonly object? content;

        public Value(bool truth) : this(Kind.Bool, truth ? 1 : 0) { }

        public Value(long number) : this(Kind.Int, number) { }

        public Value(double number) : this(Kind.Real, BitConverter.DoubleToInt64Bits(number)) { }

        public Value(Point point) : this(Kind.Point, BitConverter.DoubleToInt64Bits(point.X), point.Y) { }

        /// <summary>Null is none.</summary>
        public Value(string? text) : this(text == null ? Kind.None : Kind.String, content: text) { }

        public Value(Entity entity) : this(entity.IsNone ? Kind.None : Kind.Name, unchecked((long)entity.Handle)) { }

        internal Value(string name, Entity entity) : this(Kind.Name, unchecked((long)entity.Handle), content: name) { }

        internal Value(Kind kind, Value[] values, string[]? names, Value[]? keys)
            : this(kind, content: new Collection(values, names, keys)) { }

        private Value(Kind kind, long bits = 0, double y = 0, object? content = null) =>
            (Kind, this.bits, this.y, this.content) = (kind, bits, y, content);

        public static Value None => default;

        public Kind Kind { get; }

        public bool IsNone => Kind == Kind.None;

        public bool IsEntity => Kind == Kind.Name && bits != 0;

        /// <summary>Of a list's items, a record's members or a dictionary's entries.</summary>
        public int Count => Parts.Values.Length;

        /// <summary>A list's items, or the values of a record or a dictionary.</summary>
        public IReadOnlyList<Value> Items => Array.AsReadOnly(Parts.Values);

        private Collection Parts => content as Collection ?? throw Unfit("a list, a record or a dictionary");

        public Value this[int index] => Parts.Values[index];

        /// <summary>A record's member, or a dictionary's value by its printed key. None if there is none.</summary>
        public Value this[string key]
        {
            get
            {
                int index = Array.IndexOf(Parts.Names ?? throw Unfit("a record or a dictionary"), key);
                return index < 0 ? None : this[index];
            }
        }

        public static implicit operator Value(bool truth) => new Value(truth);

        public static implicit operator Value(long number) => new Value(number);

        public static implicit operator Value(double number) => new Value(number);

        public static implicit operator Value(Point point) => new Value(point);

        public static implicit operator Value(string? text) => new Value(text);

        public static implicit operator Value(Entity entity) => new Value(entity);

        public static bool operator ==(Value left, Value right) => left.Equals(right);

        public static bool operator !=(Value left, Value right) => !left.Equals(right);

        public static Value Name(string name) =>
            new Value(name ?? throw new ArgumentNullException(nameof(name)), Entity.None);

        public static Value List(params Value[] items) => new Value(Kind.List, items.ToArray(), null, null);

        public static Value Record(params (string Name, Value Value)[] members) => new Value(
            Kind.Record,
            Array.ConvertAll(members, member => member.Value),
            Array.ConvertAll(members, member => member.Name),
            null);

        public static Value Dictionary(params (Value Key, Value Value)[] entries) => new Value(
            Kind.Dictionary,
            Array.ConvertAll(entries, entry => entry.Value),
            Array.ConvertAll(entries, entry => entry.Key.ToString()),
            Array.ConvertAll(entries, entry => entry.Key));

        public bool AsBool() => Kind == Kind.Bool ? bits != 0 : throw Unfit("a bool");

        public long AsInt() => Kind == Kind.Int ? bits : throw Unfit("an int");

        /// <summary>Of a real or an int.</summary>
        public double AsReal() =>
            Kind == Kind.Real ? BitConverter.Int64BitsToDouble(bits) : Kind == Kind.Int ? bits : throw Unfit("a real");

        public Point AsPoint() =>
            Kind == Kind.Point ? new Point(BitConverter.Int64BitsToDouble(bits), y) : throw Unfit("a point");

        /// <summary>Of a string or a name.</summary>
        public string AsText() => content as string ?? throw Unfit("a text");

        /// <summary>Of an entity, or of none.</summary>
        public Entity AsEntity() => IsEntity || IsNone ? new Entity(unchecked((ulong)bits)) : throw Unfit("an entity");

        /// <summary>A dictionary's key, or the name of a record's member.</summary>
        public Value KeyAt(int index) =>
            Parts.Keys?[index] ?? new Value((Parts.Names ?? throw Unfit("a record or a dictionary"))[index]);

        /// <summary>Of the same kind, with the same contents in the same order.</summary>
        public bool Equals(Value other)
        {
            if (Kind != other.Kind || bits != other.bits || !y.Equals(other.y)) return false;
            if (content is not Collection) return IsEntity || Equals(content, other.content);
            if (Count != other.Count) return false;
            for (int i = 0; i < Count; ++i)
            {
                if (this[i] != other[i] || (Kind != Kind.List && KeyAt(i) != other.KeyAt(i))) return false;
            }
            return true;
        }

        public override bool Equals(object? obj) => obj is Value other && Equals(other);

        public override int GetHashCode() =>
            HashCode.Combine((int)Kind, bits, y, content is Collection ? Count : IsEntity ? 0 : content?.GetHashCode());

        public override string ToString() => Kind switch
        {
            Kind.None => "none",
            Kind.Bool => AsBool() ? "true" : "false",
            Kind.Int => bits.ToString(CultureInfo.InvariantCulture),
            Kind.Real => AsReal().ToString("R", CultureInfo.InvariantCulture),
            Kind.Point => AsPoint().ToString(),
            Kind.String or Kind.Name => content as string ?? AsEntity().ToString(),
            Kind.List => $"[{string.Join(", ", Parts.Values)}]",
            _ => $"{{{string.Join(", ", Parts.Names!.Zip(Parts.Values, (name, value) => $"{name}: {value}"))}}}",
        };

        private InvalidCastException Unfit(string wanted) =>
            new InvalidCastException($"wanted {wanted}, but the value is of the kind {Kind}");

        private sealed class Collection
        {
            public readonly Value[] Values;
            public readonly string[]? Names;
            public readonly Value[]? Keys;

            public Collection(Value[] values, string[]? names, Value[]? keys) =>
                (Values, Names, Keys) = (values, names, keys);
        }
    }
}
