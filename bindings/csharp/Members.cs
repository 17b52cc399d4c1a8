#nullable enable
using System;
using Fabula.Interop;

namespace Fabula
{
    /// <summary>A field, as a bool, int, long, float, double, string, Point, Entity or Value.</summary>
    public sealed unsafe class Field<T>
    {
        private readonly Conversion<T> conversion = Conversion.Of<T>();
        private readonly Vm vm;
        private readonly EntityType owners;
        private readonly uint member;
        private T[] values = Array.Empty<T>();

        internal Field(Vm vm, string type, uint member) =>
            (this.vm, owners, this.member) = (vm, new EntityType(vm, type), member);

        public T Get(Entity entity)
        {
            using Vm.Scope scope = vm.Enter();
            FabulaValue value;
            vm.Check(Native.fabula_get(scope.Handle, entity.Handle, member, &value));
            return conversion.Read(vm.Reader, &value);
        }

        public void Set(Entity entity, T value)
        {
            using Vm.Scope scope = vm.Enter();
            vm.Check(Native.fabula_set(scope.Handle, entity.Handle, member, vm.Scratch.Put(conversion.To(value))));
        }

        /// <summary>
        /// Of all its type's entities, oldest first. It is a copy, in an array that the next call uses again.
        /// </summary>
        public Span<T> GetAll()
        {
            if (conversion.Column == Kind.None)
            {
                ReadOnlySpan<Entity> entities = owners.GetAll();
                Span<T> each = Room(entities.Length);
                for (int i = 0; i < each.Length; ++i) each[i] = Get(entities[i]);
                return each;
            }
            using Vm.Scope scope = vm.Enter();
            FabulaColumn column;
            vm.Check(Native.fabula_get_all(scope.Handle, member, &column));
            Span<T> all = Room((int)column.count);
            Columns.Read(&column, conversion, all);
            return all;
        }

        /// <summary>One for each entity. Strings and Values are set in turn, up to the first that is refused.</summary>
        public void SetAll(ReadOnlySpan<T> all)
        {
            if (conversion.Column == Kind.None)
            {
                ReadOnlySpan<Entity> entities = owners.GetAll();
                if (all.Length != entities.Length)
                {
                    throw new FabulaException(Status.Misuse, $"{all.Length} values for {entities.Length} entities");
                }
                for (int i = 0; i < all.Length; ++i) Set(entities[i], all[i]);
                return;
            }
            using Vm.Scope scope = vm.Enter();
            FabulaColumn column = Columns.Write(all, conversion, vm.Scratch);
            vm.Check(Native.fabula_set_all(scope.Handle, member, &column));
        }

        private Span<T> Room(int count)
        {
            if (count > values.Length) values = new T[Math.Max(count, 2 * values.Length)];
            return new Span<T>(values, 0, count);
        }
    }

    public sealed class Global<T>
    {
        private readonly Field<T> field;

        internal Global(Vm vm, uint member) => field = new Field<T>(vm, "", member);

        public T Get() => field.Get(Entity.None);

        public void Set(T value) => field.Set(Entity.None, value);
    }

    /// <summary>Calls each entity's own version of a method. If that fails, the call throws.</summary>
    public sealed unsafe class Method<T>
    {
        private readonly Conversion<T> conversion = Conversion.Of<T>();
        private readonly Vm vm;
        private readonly uint member;

        internal Method(Vm vm, uint member) => (this.vm, this.member) = (vm, member);

        public T Invoke(Entity entity, Value first) => Invoke(entity, vm.Hold(1, first));

        public T Invoke(Entity entity, Value first, Value second) => Invoke(entity, vm.Hold(2, first, second));

        public T Invoke(Entity entity, Value first, Value second, Value third) =>
            Invoke(entity, vm.Hold(3, first, second, third));

        public T Invoke(Entity entity, ReadOnlySpan<Value> args = default)
        {
            using Vm.Scope scope = vm.Enter();
            FabulaValue result;
            vm.Check(Native.fabula_invoke(
                scope.Handle, entity.Handle, member, vm.Scratch.Put(args), (nuint)args.Length, &result));
            return conversion.Read(vm.Reader, &result);
        }
    }

    /// <summary>Sending returns Ok or Quit. From a callback, the message is queued.</summary>
    public sealed unsafe class Message
    {
        private readonly Vm vm;
        private readonly uint member;

        internal Message(Vm vm, uint member) => (this.vm, this.member) = (vm, member);

        public Status Send(Entity entity, Value first) => Send(entity, vm.Hold(1, first));

        public Status Send(Entity entity, Value first, Value second) => Send(entity, vm.Hold(2, first, second));

        public Status Send(Entity entity, Value first, Value second, Value third) =>
            Send(entity, vm.Hold(3, first, second, third));

        public Status Send(Entity entity, ReadOnlySpan<Value> args = default)
        {
            using Vm.Scope scope = vm.Enter();
            return vm.Played(
                Native.fabula_send_to(scope.Handle, entity.Handle, member, vm.Scratch.Put(args), (nuint)args.Length));
        }
    }
}
