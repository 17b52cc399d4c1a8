#nullable enable
using System;

namespace Fabula.Interop
{
    /// <summary>Copies between the runtime's columns and arrays, so that no span can outlive the VM's memory.</summary>
    internal static unsafe class Columns
    {
        public static void Read<T>(FabulaColumn* column, Conversion<T> conversion, Span<T> values)
        {
            for (int i = 0; i < values.Length; ++i)
            {
                values[i] = conversion.From(column->kind switch
                {
                    Kind.Bool => new Value(column->integers[i] != 0),
                    Kind.Int => new Value(column->integers[i]),
                    Kind.Real => new Value(column->reals[i]),
                    Kind.Point => new Value(new Point(column->x[i], column->y[i])),
                    Kind.Name => new Value(new Entity(unchecked((ulong)column->integers[i]))),
                    _ => throw new InvalidCastException("the cells of this field are read one by one"),
                });
            }
        }

        public static FabulaColumn Write<T>(ReadOnlySpan<T> values, Conversion<T> conversion, Scratch scratch)
        {
            int count = values.Length;
            double* cells = scratch.Take<double>(conversion.Column == Kind.Point ? 2 * count : count);
            var column = new FabulaColumn { kind = conversion.Column, count = (nuint)count };
            if (column.kind == Kind.Real) column.reals = cells;
            else if (column.kind != Kind.Point) column.integers = (long*)cells;
            else column.y = (column.x = cells) + count;

            for (int i = 0; i < count; ++i)
            {
                Value value = conversion.To(values[i]);
                switch (column.kind)
                {
                    case Kind.Bool: column.integers[i] = value.AsBool() ? 1 : 0; break;
                    case Kind.Int: column.integers[i] = value.AsInt(); break;
                    case Kind.Real: column.reals[i] = value.AsReal(); break;
                    case Kind.Point: (column.x[i], column.y[i]) = value.AsPoint(); break;
                    default: column.integers[i] = unchecked((long)value.AsEntity().Handle); break;
                }
            }
            return column;
        }
    }
}
