#nullable enable
using System;

namespace Fabula
{
    /// <summary>A Scriptarin entity or a row of REA. It outlasts reloads, and a row outlasts loads too.</summary>
    public readonly struct Entity : IEquatable<Entity>
    {
        public Entity(ulong handle) => Handle = handle;

        public static Entity None => default;

        public ulong Handle { get; }

        public bool IsNone => Handle == 0;

        public static bool operator ==(Entity left, Entity right) => left.Equals(right);

        public static bool operator !=(Entity left, Entity right) => !left.Equals(right);

        public bool Equals(Entity other) => Handle == other.Handle;

        public override bool Equals(object? obj) => obj is Entity other && Equals(other);

        // Not ulong's own, which folds a slot and its generation onto each other.
        public override int GetHashCode() => HashCode.Combine((uint)(Handle >> 32), (uint)(Handle & uint.MaxValue));

        public override string ToString() => IsNone ? "none" : $"entity {Handle:x}";
    }

    /// <summary>A line, a walk or a latent call that the host ends with <see cref="Vm.Finish"/>.</summary>
    public readonly struct Request : IEquatable<Request>
    {
        public Request(ulong handle) => Handle = handle;

        public ulong Handle { get; }

        public static bool operator ==(Request left, Request right) => left.Equals(right);

        public static bool operator !=(Request left, Request right) => !left.Equals(right);

        public bool Equals(Request other) => Handle == other.Handle;

        public override bool Equals(object? obj) => obj is Request other && Equals(other);

        public override int GetHashCode() => Handle.GetHashCode();

        public override string ToString() => $"request {Handle}";
    }
}
