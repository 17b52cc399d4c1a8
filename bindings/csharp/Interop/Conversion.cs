#nullable enable
using System;

namespace Fabula.Interop
{
    /// <summary>Between a value and a type of C#.</summary>
    internal sealed class Conversion<T>
    {
        public readonly Func<Value, T> From;
        public readonly Func<T, Value> To;

        /// <summary>The kind of a column of these. None for the types that can hold a text, which have none.</summary>
        public readonly Kind Column;

        public Conversion(Kind column, Func<Value, T> from, Func<T, Value> to) =>
            (Column, From, To) = (column, from, to);

        public unsafe T Read(Reader reader, FabulaValue* value) => From(reader.Read(value, named: Column == Kind.None));
    }

    internal static class Conversion
    {
        // Each is spelt out, so that an ahead-of-time compiler sees them all.
        private static readonly object[] All =
        {
            new Conversion<long>(Kind.Int, value => value.AsInt(), number => number),
            new Conversion<double>(Kind.Real, value => value.AsReal(), number => number),
            new Conversion<bool>(Kind.Bool, value => value.AsBool(), truth => truth),
            new Conversion<int>(Kind.Int, value => checked((int)value.AsInt()), number => number),
            new Conversion<float>(Kind.Real, value => (float)value.AsReal(), number => number),
            new Conversion<Point>(Kind.Point, value => value.AsPoint(), point => point),
            new Conversion<Entity>(Kind.Name, value => value.AsEntity(), entity => entity),
            new Conversion<string>(Kind.None, value => value.AsText(), text => text),
            new Conversion<Value>(Kind.None, value => value, value => value),
        };

        public static Conversion<T> Of<T>()
        {
            foreach (object each in All)
            {
                if (each is Conversion<T> conversion) return conversion;
            }
            throw new NotSupportedException(
                "a script's value is a bool, int, long, float, double, string, Point, Entity or Value");
        }
    }
}
