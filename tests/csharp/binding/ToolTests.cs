using System;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;
using static Fabula.Tests.Expect;

namespace Fabula.Tests
{
    internal static class ToolTests
    {
        public static void TheHeapComesFromTheHostsAllocator()
        {
            long held = 0;
            using Vm vm = Games.Start("keep", new Host
            {
                Allocator = (block, oldSize, size) =>
                {
                    held += size - oldSize;
                    return Reallocate(block, size);
                },
            });
            vm.SetGlobal("Motto", new string('x', 100_000));
            That(vm.Memory.Used > 100_000);
            Same((ulong)held, vm.Memory.Heap);
            vm.Dispose();
            Same(0, held);
        }

        public static void LimitsReachTheRuntime()
        {
            using Vm slow = Games.Start("siege", new Host { Frame = 5 * Games.Frame });
            slow.Advance(10 * Games.Frame);
            Items("8", slow.GetColumn<double>("Soldier", "Life"));
            using Vm small = Games.Start("keep", new Host { MaxMemory = 1 << 20 });
            Throws<FabulaException>(() => small.SetGlobal("Motto", new string('x', 2 << 20)));
            using Vm brief = Games.Start("keep", new Host { MaxSteps = 1000 });
            small.Call("Toil");
            Fails(Status.Failed, () => brief.Call("Toil"));
        }

        public static void AProfileHasRowsATableAndSpeedscope()
        {
            using Vm vm = Games.Start("keep");
            Entity guard = Games.Guards(vm, 1)[0];
            vm.StartProfile();
            for (int i = 0; i < 5; ++i) vm.Type("Guard").Method("Hurt").Invoke(guard, 1);
            vm.StopProfile();
            vm.Type("Guard").Method("Hurt").Invoke(guard, 1);
            ProfileRow hurt = vm.GetProfile().Single(row => row.Kind == "routine" && row.Name == "Guard.Hurt");
            That(hurt.Calls == 5 && hurt.Total > 0 && hurt.Total >= hurt.Own && hurt.Line > 0);
            Holds("keep.scriptarin", hurt.File);
            Holds("Guard.Hurt", vm.GetProfileTable());
            Holds("speedscope", vm.GetProfileSpeedscope());
        }

        public static void ARecordReplaysWithTheHostsAnswers()
        {
            using Vm vm = Games.Start("keep", new Host().Function("Luck", "(int): int", _ => 41));
            using (FileStream file = File.Create("keep.record"))
            {
                vm.Record(file);
                That(vm.IsRecording);
                Fails(Status.Misuse, () => vm.Attach(Stream.Null));
                vm.Message("Alarm").Send(vm.Type("Guard").Spawn(), vm.Call("Roll", 6));
                vm.Advance(Games.Frame);
                vm.StopRecording();
                That(!vm.IsRecording);
            }
            Holds("Alarms = 42", Games.Run(Games.Setting("FABULA"), "debug keep.fbc --replay keep.record",
                "continue\nprint Alarms\n"));
        }

        public static void ARecordThatCannotBeWrittenEndsAndSaysSo()
        {
            using Vm vm = Games.Start("keep");
            using var full = new MemoryStream(new byte[4]);
            That(Throws<FabulaException>(() => vm.Record(full)).InnerException is NotSupportedException);
            That(!vm.IsRecording);
            Same(Status.Ok, vm.Advance(Games.Frame));
        }

        public static void TheGameGoesOnWhenADebuggerHangsUp()
        {
            using Vm vm = Games.Start("keep");
            foreach (Action<Debugger> end in new Action<Debugger>[]
            {
                debugger => debugger.Answer = () => 0,
                debugger => debugger.Answer = () => throw new IOException("reset"),
                _ => vm.Detach(),
            })
            {
                using var debugger = new Debugger();
                vm.Attach(debugger);
                long written = debugger.Length;
                vm.Advance(Games.Frame);
                That(vm.IsRecording && debugger.Length > written);
                end(debugger);
                Same(Status.Ok, vm.Advance(Games.Frame));
                That(!vm.IsRecording);
            }
        }

        internal static IntPtr Reallocate(IntPtr block, long size)
        {
            if (size == 0) Marshal.FreeHGlobal(block);
            return size == 0 ? IntPtr.Zero
                : block == IntPtr.Zero ? Marshal.AllocHGlobal((IntPtr)size)
                : Marshal.ReAllocHGlobal(block, (IntPtr)size);
        }

        /// <summary>Lets the game go on each time, provided that it has been sent all that was written.</summary>
        private sealed class Debugger : MemoryStream
        {
            private long flushed;

            public Func<int> Answer { get; set; } = () => 1;

            public override void Flush() => flushed = Length;

            public override int Read(byte[] buffer, int offset, int count) => flushed == Length ? Answer() : 0;
        }
    }
}
