#nullable enable
using System;

namespace Fabula
{
    public readonly struct Point : IEquatable<Point>
    {
        public Point(double x, double y) => (X, Y) = (x, y);

        public double X { get; }

        public double Y { get; }

        public static bool operator ==(Point left, Point right) => left.Equals(right);

        public static bool operator !=(Point left, Point right) => !left.Equals(right);

        public void Deconstruct(out double x, out double y) => (x, y) = (X, Y);

        public bool Equals(Point other) => X.Equals(other.X) && Y.Equals(other.Y);

        public override bool Equals(object? obj) => obj is Point other && Equals(other);

        public override int GetHashCode() => HashCode.Combine(X, Y);

        public override string ToString() => FormattableString.Invariant($"<{X}, {Y}>");
    }
}
