#nullable enable
using System;
using System.Runtime.InteropServices;

// The types of fabula.h, under its own names. All are blittable: C's bool is a byte, and a callback an IntPtr.
#pragma warning disable CS0649 // The runtime fills many of these fields.
namespace Fabula.Interop
{
    internal enum MemberKind { Field, Method, Message }

    internal enum ProfileForm { Rows, Table, Speedscope }

    internal unsafe struct FabulaError
    {
        public fixed byte message[1024];
    }

    internal struct FabulaPoint
    {
        public double x, y;
    }

    internal unsafe struct FabulaValue
    {
        public Kind kind;
        public long integer;
        public double real;
        public FabulaPoint point;
        public ulong entity;
        public byte* text;
        public nuint size;
        public FabulaValue* items;
        public byte* key;
    }

    internal unsafe struct FabulaEffect
    {
        public long time;
        public byte* name;
        public FabulaValue* args;
        public nuint count;
    }

    internal unsafe struct FabulaOffer
    {
        public ulong request;
        public FabulaEffect effect;
        public long duration;
        public FabulaPoint* path;
        public nuint path_size;
        public byte resumed;
    }

    internal unsafe struct FabulaCall
    {
        public void* user;
        public ulong self;
        public FabulaValue* args;
        public nuint count;
        public byte resumed;
    }

    internal unsafe struct FabulaFunction
    {
        public byte* name;
        public byte* signature;
        public IntPtr call;
        public void* user;
    }

    internal unsafe struct FabulaField
    {
        public byte* name;
        public byte* type;
        public IntPtr get, set;
        public void* user;
    }

    internal unsafe struct FabulaClass
    {
        public byte* name;
        public IntPtr created, destroyed;
        public void* user;
    }

    internal unsafe struct FabulaConfig
    {
        public ulong seed;
        public long frame;
        public ulong max_steps;
        public ulong max_memory;
        public uint threads;
        public void* user;
        public IntPtr effect, take_over, cancel;
        public FabulaFunction* functions;
        public nuint function_count;
        public FabulaField* fields;
        public nuint field_count;
        public FabulaClass* classes;
        public nuint class_count;
        public byte stand_in;
    }

    internal unsafe struct FabulaPlace
    {
        public byte* routine;
        public byte* file;
        public uint line, column;
    }

    internal unsafe struct FabulaFault
    {
        public byte* message;
        public byte* report;
        public byte* subject;
        public ulong entity;
        public FabulaPlace place;
        public FabulaPlace* stack;
        public nuint depth;
    }

    internal unsafe struct FabulaColumn
    {
        public Kind kind;
        public nuint count;
        public long* integers;
        public double* reals;
        public double* x, y;
    }

    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    internal unsafe delegate void FabulaCallback(IntPtr vm, FabulaCall* call);

    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    internal unsafe delegate void FabulaEffectCallback(IntPtr vm, void* user, FabulaEffect* effect);

    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    internal unsafe delegate byte FabulaTakeOverCallback(IntPtr vm, void* user, FabulaOffer* offer);

    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    internal unsafe delegate void FabulaCancelCallback(IntPtr vm, void* user, ulong request);

    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    internal unsafe delegate byte FabulaErrorHandler(IntPtr vm, void* user, FabulaFault* fault);

    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    internal unsafe delegate void* FabulaAllocator(void* user, void* block, nuint old_size, nuint size);

    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    internal unsafe delegate long FabulaClock(void* user);

    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    internal unsafe delegate byte FabulaWrite(void* user, void* bytes, nuint size);

    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    internal unsafe delegate int FabulaRead(void* user);
}
