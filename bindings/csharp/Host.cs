#nullable enable
using System;
using System.Collections.Generic;
using Fabula.Interop;

namespace Fabula
{
    public delegate void NativeProcedure(NativeCall call);

    public delegate Value NativeFunction(NativeCall call);

    public delegate void NativeLatent(NativeCall call, Request request);

    public delegate void EffectListener(Effect effect);

    public delegate bool OfferListener(Offer offer);

    /// <summary>As realloc; a size of 0 frees. Blocks are aligned to 8 bytes, and zero fails the script.</summary>
    public delegate IntPtr HeapAllocator(IntPtr block, long oldSize, long size);

    /// <summary>
    /// What an engine gives a game: limits, listeners and natives. A VM takes a copy, so one host may serve many.
    /// A callback may read its VM, and send, fire and finish.
    /// </summary>
    public sealed class Host
    {
        public ulong Seed { get; set; }

        /// <summary>A frame's length in microseconds. 0 is 20 ms.</summary>
        public long Frame { get; set; }

        /// <summary>At one instant of game time. 0 is 100 million.</summary>
        public ulong MaxSteps { get; set; }

        /// <summary>The bytes that scripts may hold. 0 is 1 GiB.</summary>
        public ulong MaxMemory { get; set; }

        /// <summary>The most that REA uses. 0 is 1, the caller's.</summary>
        public uint Threads { get; set; }

        /// <summary>Lets natives go unbound. They then behave as in <c>fabula run</c>.</summary>
        public bool StandIn { get; set; }

        public EffectListener? OnEffect { get; set; }

        /// <summary>Returns true to take a line or a walk over. Its script waits for <see cref="Vm.Finish"/>.</summary>
        public OfferListener? TakeOver { get; set; }

        /// <summary>A request is void: its walk was interrupted, its script stopped, or a save was loaded.</summary>
        public Action<Request>? OnCancel { get; set; }

        /// <summary>Returns true to end only the code that failed. Without it, each error stops the game.</summary>
        public Func<Fault, bool>? OnError { get; set; }

        /// <summary>Gives the scripts' heap. It gets its block back only from a VM that is disposed.</summary>
        public HeapAllocator? Allocator { get; set; }

        internal List<Binding> Bindings { get; private set; } = new List<Binding>();

        /// <summary>Binds a routine such as <c>Door.Creak</c>, with a signature such as <c>(int, real)</c>.</summary>
        public Host Procedure(string name, string signature, NativeProcedure body) =>
            Add(new Binding(NativeKind.Function, name, signature, Required(body), null));

        /// <summary>Binds a routine with a signature such as <c>(int, string): bool</c>.</summary>
        public Host Function(string name, string signature, NativeFunction body)
        {
            Required(body);
            return Procedure(name, signature, call => call.Vm.Return(body(call)));
        }

        /// <summary>Binds a routine such as <c>latent (real)</c>. It lasts until <see cref="Vm.Finish"/>.</summary>
        public Host Latent(string name, string signature, NativeLatent body)
        {
            Required(body);
            return Procedure(name, signature, call => body(call, call.Vm.Defer()));
        }

        /// <summary>Binds a variable such as <c>Door.Angle</c>, of a type such as <c>real</c>.</summary>
        public Host Field<T>(string name, string type, Func<Entity, T> get, Action<Entity, T> set)
        {
            Required(get);
            Required(set);
            Conversion<T> conversion = Conversion.Of<T>();
            return Add(new Binding(
                NativeKind.Field,
                name,
                type,
                call => call.Vm.Return(conversion.To(get(call.Self))),
                call => set(call.Self, call.Args.Get<T>(0))));
        }

        /// <summary>Binds a native class, and those that expand it.</summary>
        public Host Class(string name, NativeProcedure? created = null, NativeProcedure? destroyed = null) =>
            Add(new Binding(NativeKind.Class, name, "", created, destroyed));

        internal Host Copy()
        {
            var copy = (Host)MemberwiseClone();
            copy.Bindings = new List<Binding>(Bindings);
            return copy;
        }

        private static T Required<T>(T callback) where T : Delegate =>
            callback ?? throw new ArgumentNullException(nameof(callback));

        private Host Add(Binding binding)
        {
            Bindings.Add(binding);
            return this;
        }
    }

    internal sealed class Binding
    {
        public readonly NativeKind Kind;
        public readonly string Name, Signature;

        /// <summary>A routine's body; a field's getter and setter; a class's created and destroyed.</summary>
        public readonly NativeProcedure? First, Second;

        public Binding(
            NativeKind kind, string name, string signature, NativeProcedure? first, NativeProcedure? second) =>
            (Kind, Name, Signature, First, Second) = (kind, name, signature, first, second);
    }
}
