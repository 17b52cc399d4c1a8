#nullable enable
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using Fabula.Interop;

namespace Fabula
{
    /// <summary>
    /// One play of a module, used by one thread at a time. Time is in microseconds of game time. A call throws
    /// <see cref="FabulaException"/> for any status that it doesn't say that it returns.
    /// </summary>
    public sealed unsafe partial class Vm : IDisposable
    {
        // A clock that throws would do so at each statement.
        private const int MostKeptExceptions = 16;

        private readonly List<Exception> thrown = new List<Exception>(MostKeptExceptions);
        private readonly Value[] arguments = new Value[3];
        private (Exception? Exception, string Message) latestFailure;
        private GCHandle self;
        private User* users; // The first is the VM's own, and one follows for each binding.
        private IntPtr handle;
        private int depth;
        private bool closed;

        /// <summary>Checks the host's bindings, and runs nothing.</summary>
        public Vm(Module module, Host? host = null)
        {
            if (module == null) throw new ArgumentNullException(nameof(module));
            Host = host?.Copy() ?? new Host();
            try
            {
                self = GCHandle.Alloc(this, GCHandleType.Weak);
                users = (User*)Marshal.AllocHGlobal((Host.Bindings.Count + 1) * sizeof(User));
                for (int i = 0; i <= Host.Bindings.Count; ++i)
                {
                    users[i] = new User { Vm = GCHandle.ToIntPtr(self), Binding = i - 1 };
                }
                Create(module);
                using Scope scope = Enter();
                if (Host.OnError != null) Check(Native.fabula_on_error(handle, Callbacks.Error, users));
                if (Host.Allocator != null) Check(Native.fabula_set_allocator(handle, Callbacks.Allocate, users));
            }
            catch
            {
                Abandon();
                throw;
            }
        }

        ~Vm() => Abandon();

        /// <summary>Why the latest call that didn't give Ok didn't.</summary>
        public string Error
        {
            get
            {
                using Scope scope = Enter();
                return Reader.Copy(Native.fabula_error(handle));
            }
        }

        internal Host Host { get; }

        internal Scratch Scratch { get; } = new Scratch();

        internal Reader Reader { get; } = new Reader();

        /// <summary>Cancels its requests and tells native classes of their entities' end.</summary>
        public void Dispose()
        {
            if (handle == IntPtr.Zero) return;
            if (depth > 0) throw new FabulaException(Status.Misuse, "a callback can't dispose of its VM");
            using (Enter())
            {
                Status status = Native.fabula_vm_free(handle);
                if (status != Status.Ok) Check(status);
            }
            handle = IntPtr.Zero;
            Abandon();
            GC.SuppressFinalize(this);
            Check(Status.Ok);
        }

        /// <summary>Every use of the runtime stands in such a scope, which also keeps the finalizer away.</summary>
        internal Scope Enter()
        {
            if (handle == IntPtr.Zero) throw new ObjectDisposedException(nameof(Vm));
            if (closed) throw new FabulaException(Status.Misuse, "a stream, clock or allocator can't use its VM");
            return new Scope(this);
        }

        /// <summary>For a callback that mustn't use the VM.</summary>
        internal Closure Close() => new Closure(this);

        /// <summary>Throws unless the status is Ok or one of those given, and no callback has thrown.</summary>
        internal Status Check(Status status, Status allowed = Status.Ok, Status alsoAllowed = Status.Ok)
        {
            bool failed = status != Status.Ok && status != allowed && status != alsoAllowed;
            // A callback's own calls aren't told what earlier callbacks threw.
            if (failed || (thrown.Count > 0 && depth <= 1)) throw Problem(status, failed);
            return status;
        }

        internal Status Played(Status status) => Check(status, Status.Quit);

        // Arguments without an array of their own. They are copied to the scratch memory before any callback runs.
        internal ReadOnlySpan<Value> Hold(
            int count, in Value first, in Value second = default, in Value third = default)
        {
            arguments[0] = first;
            if (count > 1) arguments[1] = second;
            if (count > 2) arguments[2] = third;
            return new ReadOnlySpan<Value>(arguments, 0, count);
        }

        internal void Return(in Value result)
        {
            using Scope scope = Enter();
            // The runtime itself fails a script whose result it refuses.
            Check(Native.fabula_return(handle, *Scratch.Put(result)), Status.Refused);
        }

        internal Request Defer()
        {
            using Scope scope = Enter();
            ulong request;
            Check(Native.fabula_defer(handle, &request));
            return new Request(request);
        }

        /// <summary>Keeps a callback's exception for the caller. It never throws, nor allocates.</summary>
        internal void Keep(Exception exception)
        {
            if (thrown.Count < MostKeptExceptions) thrown.Add(exception);
        }

        /// <summary>Never throws.</summary>
        internal void FailScript(Exception exception)
        {
            Keep(exception);
            try
            {
                using Scope scope = Enter();
                latestFailure = (exception, $"the host threw: {exception.Message.Replace('\0', ' ')}");
                _ = Native.fabula_fail(handle, Scratch.Name(latestFailure.Message));
            }
            catch (Exception)
            {
                // There is no memory for the message, or asking for it throws.
                latestFailure = (exception, "");
                byte empty = 0;
                _ = Native.fabula_fail(handle, &empty);
            }
        }

        /// <summary>An exception is dealt with once the host has seen its fault, and has chosen to go on.</summary>
        internal bool Handle(FabulaFault* lent)
        {
            var fault = new Fault(this, lent);
            if (latestFailure.Exception != null &&
                fault.Message.Contains(latestFailure.Message, StringComparison.Ordinal))
            {
                fault.Exception = latestFailure.Exception;
                latestFailure = default;
            }
            bool goOn = Host.OnError!(fault);
            if (goOn && fault.Exception != null) thrown.Remove(fault.Exception);
            return goOn;
        }

        private FabulaException Problem(Status status, bool failed)
        {
            string message = failed ? Reader.Copy(Native.fabula_error(handle)) : "a callback threw an exception";
            if (depth > 1 || thrown.Count == 0) return new FabulaException(status, message);
            Exception inner = thrown.Count == 1 ? thrown[0] : new AggregateException(thrown);
            thrown.Clear();
            latestFailure = default;
            return new FabulaException(status, message, inner);
        }

        private void Create(Module module)
        {
            int room = Host.Bindings.Count;
            var config = new FabulaConfig
            {
                seed = Host.Seed,
                frame = Host.Frame,
                max_steps = Host.MaxSteps,
                max_memory = Host.MaxMemory,
                threads = Host.Threads,
                user = users,
                effect = Host.OnEffect == null ? IntPtr.Zero : Callbacks.Effect,
                take_over = Host.TakeOver == null ? IntPtr.Zero : Callbacks.TakeOver,
                cancel = Host.OnCancel == null ? IntPtr.Zero : Callbacks.Cancel,
                functions = Scratch.Take<FabulaFunction>(room),
                fields = Scratch.Take<FabulaField>(room),
                classes = Scratch.Take<FabulaClass>(room),
                stand_in = Native.Bool(Host.StandIn),
            };
            for (int i = 0; i < room; ++i) Add(&config, Host.Bindings[i], users + 1 + i);

            using Module.Loan loan = module.Borrow();
            IntPtr vm;
            FabulaError error;
            Status status = Native.fabula_vm_new(loan.Handle, &config, &vm, &error);
            if (status != Status.Ok) throw new FabulaException(status, Reader.Copy(error.message));
            handle = vm;
            Scratch.Release(default);
        }

        private void Add(FabulaConfig* config, Binding binding, User* user)
        {
            byte* name = Scratch.Name(binding.Name), signature = Scratch.Name(binding.Signature);
            IntPtr first = Callbacks.First, second = Callbacks.Second;
            switch (binding.Kind)
            {
                case NativeKind.Function:
                    config->functions[config->function_count++] =
                        new FabulaFunction { name = name, signature = signature, call = first, user = user };
                    break;
                case NativeKind.Field:
                    config->fields[config->field_count++] =
                        new FabulaField { name = name, type = signature, get = first, set = second, user = user };
                    break;
                default:
                    config->classes[config->class_count++] =
                        new FabulaClass { name = name, created = first, destroyed = second, user = user };
                    break;
            }
        }

        /// <summary>Frees whatever is left, without a word to the host.</summary>
        private void Abandon()
        {
            // Mono also finalizes what is still reachable, when Unity's editor unloads the scripts.
            if (self.IsAllocated) self.Target = null;
            if (handle != IntPtr.Zero) _ = Native.fabula_vm_free(handle);
            handle = IntPtr.Zero;
            if (self.IsAllocated) self.Free();
            Marshal.FreeHGlobal((IntPtr)users);
            users = null;
            Scratch.Free();
        }

        internal readonly ref struct Scope
        {
            private readonly Vm vm;
            private readonly Scratch.Mark mark;

            public Scope(Vm vm)
            {
                this.vm = vm;
                mark = vm.Scratch.Top;
                ++vm.depth;
            }

            public IntPtr Handle => vm.handle;

            public void Dispose()
            {
                --vm.depth;
                vm.Scratch.Release(mark);
                GC.KeepAlive(vm);
            }
        }

        internal readonly ref struct Closure
        {
            private readonly Vm vm;

            public Closure(Vm vm)
            {
                this.vm = vm;
                vm.closed = true;
            }

            public void Dispose() => vm.closed = false;
        }
    }
}
