#nullable enable
using System;
using Fabula.Interop;

// What callbacks are given. It is lent until they return, and as ref structs these can't be kept any longer.
namespace Fabula
{
    public readonly unsafe ref struct Arguments
    {
        private readonly Vm vm;
        private readonly FabulaValue* values;

        internal Arguments(Vm vm, FabulaValue* values, nuint count)
        {
            this.vm = vm;
            this.values = values;
            Count = (int)count;
        }

        public int Count { get; }

        public Value this[int index] => vm.Reader.Read(At(index));

        /// <summary>As an <see cref="Entity"/>, an argument is read without making a string of its name.</summary>
        public T Get<T>(int index) => Conversion.Of<T>().Read(vm.Reader, At(index));

        public Value[] ToArray()
        {
            var copies = new Value[Count];
            for (int i = 0; i < Count; ++i) copies[i] = this[i];
            return copies;
        }

        private FabulaValue* At(int index) => index >= 0 && index < Count
            ? values + index
            : throw new ArgumentOutOfRangeException(nameof(index), $"there are {Count} arguments");
    }

    /// <summary>A script's call of a native routine, or the beginning or end of a native class's entity.</summary>
    public readonly unsafe ref struct NativeCall
    {
        private readonly FabulaCall* call;

        internal NativeCall(Vm vm, FabulaCall* call)
        {
            Vm = vm;
            this.call = call;
        }

        public Vm Vm { get; }

        /// <summary>None outside a class.</summary>
        public Entity Self => new Entity(call->self);

        public Arguments Args => new Arguments(Vm, call->args, call->count);

        /// <summary>This latent call or this entity is from the save that is being loaded.</summary>
        public bool Resumed => call->resumed != 0;
    }

    /// <summary>Something that the player would notice, such as <c>sayLine</c> or <c>playSound</c>.</summary>
    public readonly unsafe ref struct Effect
    {
        private readonly FabulaEffect* effect;

        internal Effect(Vm vm, FabulaEffect* effect)
        {
            Vm = vm;
            this.effect = effect;
        }

        public Vm Vm { get; }

        /// <summary>In microseconds.</summary>
        public long Time => effect->time;

        public string Name => Vm.Reader.Text(effect->name);

        public Arguments Args => new Arguments(Vm, effect->args, effect->count);
    }

    /// <summary>A line or a walk that is beginning.</summary>
    public readonly unsafe ref struct Offer
    {
        private readonly FabulaOffer* offer;

        internal Offer(Vm vm, FabulaOffer* offer)
        {
            Vm = vm;
            this.offer = offer;
        }

        public Vm Vm { get; }

        public Request Request => new Request(offer->request);

        public Effect Effect => new Effect(Vm, &offer->effect);

        /// <summary>The microseconds that it would take if it were left to the VM.</summary>
        public long Duration => offer->duration;

        /// <summary>A walk's way across the floor.</summary>
        public ReadOnlySpan<Point> Path => new ReadOnlySpan<Point>(offer->path, (int)offer->path_size);

        /// <summary>It began before the save that is being loaded, and the duration is what is left of it.</summary>
        public bool Resumed => offer->resumed != 0;
    }
}
