#nullable enable
using System;
using System.Runtime.InteropServices;

namespace Fabula.Interop
{
    /// <summary>IL2CPP and Mono know this attribute by its name alone.</summary>
    [AttributeUsage(AttributeTargets.Method)]
    internal sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type type) => Type = type;

        public Type Type { get; }
    }

    /// <summary>What each <c>user</c> pointer points at.</summary>
    internal struct User
    {
        /// <summary>A weak handle of the VM, so that callbacks that capture it don't keep it for ever.</summary>
        public IntPtr Vm;
        public int Binding;
    }

    /// <summary>
    /// All the code that the runtime calls. None of it lets an exception out, and none reaches the host once the
    /// collector has taken the VM.
    /// </summary>
    internal static unsafe class Callbacks
    {
        // A function pointer lasts only as long as its delegate.
        private static readonly FabulaCallback KeptFirst = OnFirst, KeptSecond = OnSecond;
        private static readonly FabulaEffectCallback KeptEffect = OnEffect;
        private static readonly FabulaTakeOverCallback KeptTakeOver = OnTakeOver;
        private static readonly FabulaCancelCallback KeptCancel = OnCancel;
        private static readonly FabulaErrorHandler KeptError = OnError;
        private static readonly FabulaAllocator KeptAllocate = OnAllocate;
        private static readonly FabulaClock KeptClock = OnClock;
        private static readonly FabulaWrite KeptWrite = OnWrite;
        private static readonly FabulaRead KeptRead = OnRead;

        public static readonly IntPtr First = Marshal.GetFunctionPointerForDelegate(KeptFirst);
        public static readonly IntPtr Second = Marshal.GetFunctionPointerForDelegate(KeptSecond);
        public static readonly IntPtr Effect = Marshal.GetFunctionPointerForDelegate(KeptEffect);
        public static readonly IntPtr TakeOver = Marshal.GetFunctionPointerForDelegate(KeptTakeOver);
        public static readonly IntPtr Cancel = Marshal.GetFunctionPointerForDelegate(KeptCancel);
        public static readonly IntPtr Error = Marshal.GetFunctionPointerForDelegate(KeptError);
        public static readonly IntPtr Allocate = Marshal.GetFunctionPointerForDelegate(KeptAllocate);
        public static readonly IntPtr Clock = Marshal.GetFunctionPointerForDelegate(KeptClock);
        public static readonly IntPtr Write = Marshal.GetFunctionPointerForDelegate(KeptWrite);
        public static readonly IntPtr Read = Marshal.GetFunctionPointerForDelegate(KeptRead);

        private static Vm? VmOf(void* user) => (Vm?)GCHandle.FromIntPtr(((User*)user)->Vm).Target;

        [MonoPInvokeCallback(typeof(FabulaCallback))]
        private static void OnFirst(IntPtr handle, FabulaCall* call) => OnNative(call, first: true);

        [MonoPInvokeCallback(typeof(FabulaCallback))]
        private static void OnSecond(IntPtr handle, FabulaCall* call) => OnNative(call, first: false);

        private static void OnNative(FabulaCall* call, bool first)
        {
            if (VmOf(call->user) is not Vm vm) return;
            try
            {
                Binding binding = vm.Host.Bindings[((User*)call->user)->Binding];
                (first ? binding.First : binding.Second)?.Invoke(new NativeCall(vm, call));
            }
            catch (Exception exception)
            {
                vm.FailScript(exception);
            }
        }

        [MonoPInvokeCallback(typeof(FabulaEffectCallback))]
        private static void OnEffect(IntPtr handle, void* user, FabulaEffect* effect)
        {
            if (VmOf(user) is not Vm vm) return;
            try
            {
                vm.Host.OnEffect!(new Effect(vm, effect));
            }
            catch (Exception exception)
            {
                vm.FailScript(exception);
            }
        }

        [MonoPInvokeCallback(typeof(FabulaTakeOverCallback))]
        private static byte OnTakeOver(IntPtr handle, void* user, FabulaOffer* offer)
        {
            if (VmOf(user) is not Vm vm) return 0;
            try
            {
                return Native.Bool(vm.Host.TakeOver!(new Offer(vm, offer)));
            }
            catch (Exception exception)
            {
                vm.FailScript(exception);
                return 0;
            }
        }

        [MonoPInvokeCallback(typeof(FabulaCancelCallback))]
        private static void OnCancel(IntPtr handle, void* user, ulong request)
        {
            if (VmOf(user) is not Vm vm) return;
            try
            {
                vm.Host.OnCancel!(new Request(request));
            }
            catch (Exception exception)
            {
                vm.FailScript(exception);
            }
        }

        [MonoPInvokeCallback(typeof(FabulaErrorHandler))]
        private static byte OnError(IntPtr handle, void* user, FabulaFault* fault)
        {
            if (VmOf(user) is not Vm vm) return 0;
            try
            {
                return Native.Bool(vm.Handle(fault));
            }
            catch (Exception exception)
            {
                vm.Keep(exception);
                return 0;
            }
        }

        [MonoPInvokeCallback(typeof(FabulaAllocator))]
        private static void* OnAllocate(void* user, void* block, nuint oldSize, nuint size)
        {
            if (VmOf(user) is not Vm vm) return null;
            using Vm.Closure closed = vm.Close();
            try
            {
                return (void*)vm.Host.Allocator!((IntPtr)block, (long)oldSize, (long)size);
            }
            catch (Exception exception)
            {
                vm.Keep(exception);
                return null;
            }
        }

        [MonoPInvokeCallback(typeof(FabulaClock))]
        private static long OnClock(void* user)
        {
            if (VmOf(user) is not Vm vm) return 0;
            using Vm.Closure closed = vm.Close();
            try
            {
                return vm.LatestTime = vm.Clock!();
            }
            catch (Exception exception)
            {
                vm.Keep(exception);
                return vm.LatestTime;
            }
        }

        [MonoPInvokeCallback(typeof(FabulaWrite))]
        private static byte OnWrite(void* user, void* bytes, nuint size)
        {
            if (VmOf(user) is not Vm vm) return 0;
            using Vm.Closure closed = vm.Close();
            try
            {
                return Native.Bool(vm.Channel!.Write(new ReadOnlySpan<byte>(bytes, checked((int)size))));
            }
            catch (Exception exception)
            {
                vm.Keep(exception);
                return 0;
            }
        }

        [MonoPInvokeCallback(typeof(FabulaRead))]
        private static int OnRead(void* user)
        {
            if (VmOf(user) is not Vm vm) return -1;
            using Vm.Closure closed = vm.Close();
            try
            {
                return vm.Channel!.Read();
            }
            catch (Exception exception)
            {
                vm.Keep(exception);
                return -1;
            }
        }
    }
}
