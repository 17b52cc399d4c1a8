#nullable enable
using System;
using System.Runtime.InteropServices;
using Fabula.Interop;

namespace Fabula
{
    /// <summary>A compiled game. Any threads may share it, and its VMs outlast it.</summary>
    public sealed unsafe class Module : IDisposable
    {
        private readonly Owner owner = new Owner();

        /// <summary>Reads and verifies the bytes of a <c>.fbc</c>.</summary>
        public Module(ReadOnlySpan<byte> bytes)
        {
            if (Native.fabula_api_level() < Native.ApiLevel)
            {
                throw new NotSupportedException($"Fabula's runtime {RuntimeVersion} is older than this binding");
            }
            IntPtr module;
            FabulaError error;
            Status status;
            fixed (byte* start = bytes) status = Native.fabula_module_new(start, (nuint)bytes.Length, &module, &error);
            if (status != Status.Ok) throw new FabulaException(status, Reader.Copy(error.message));
            owner.Take(module);
        }

        public static string RuntimeVersion => Reader.Copy(Native.fabula_version());

        /// <summary>Its natives, classes and REA types.</summary>
        public Description Describe()
        {
            using Loan module = Borrow();
            FabulaValue description;
            Status status = Native.fabula_describe(module.Handle, &description);
            if (status != Status.Ok) throw new FabulaException(status, "the module can't be described");
            return new Description(new Reader().Read(&description));
        }

        public void Dispose() => owner.Dispose();

        internal Loan Borrow() => new Loan(owner);

        /// <summary>While it lasts, neither the collector nor another thread frees the module.</summary>
        internal readonly ref struct Loan
        {
            private readonly SafeHandle owner;

            public Loan(SafeHandle owner)
            {
                bool added = false;
                owner.DangerousAddRef(ref added);
                this.owner = owner;
            }

            public IntPtr Handle => owner.DangerousGetHandle();

            public void Dispose() => owner.DangerousRelease();
        }

        private sealed class Owner : SafeHandle
        {
            public Owner() : base(IntPtr.Zero, ownsHandle: true) { }

            public override bool IsInvalid => handle == IntPtr.Zero;

            public void Take(IntPtr module) => SetHandle(module);

            protected override bool ReleaseHandle()
            {
                Native.fabula_module_free(handle);
                return true;
            }
        }
    }
}
