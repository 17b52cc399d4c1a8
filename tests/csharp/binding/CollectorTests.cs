using System;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;
using static Fabula.Tests.Expect;

namespace Fabula.Tests
{
    internal static class CollectorTests
    {
        public static void CallbacksOutlastCollections()
        {
            using Vm vm = Games.Start("keep", new Host().Function("Luck", "(int): int", call =>
            {
                Collect();
                return call.Args[0];
            }));
            Collect();
            Same(7, vm.Call("Roll", 6).AsInt());
        }

        public static void AVmIsNotFinalizedDuringItsLastCall()
        {
            Host host = new Host().Field<double>("Gate.Angle", "real", _ => Collect(), (_, _) => Collect());
            EntityType gates = Games.Start("keep", host).Type("Gate");
            That(gates.Method("Widen").Invoke(gates.Spawn()).IsNone);
        }

        public static void AForgottenVmIsCollectedWithoutACallback()
        {
            var callbacks = new StrongBox<int>();
            // On another thread, since a conservative collector would find them on this one's stack.
            WeakReference[] forgotten = Array.Empty<WeakReference>();
            var thread = new Thread(() => forgotten = new[] { Forget(callbacks, false), Forget(callbacks, true) });
            thread.Start();
            thread.Join();
            callbacks.Value = 0;
            Collect();
            Collect();
            That(!forgotten[0].IsAlive && !forgotten[1].IsAlive, "that they are collected");
            Same(0, callbacks.Value);
        }

        public static void WhatIsDisposedSaysSo()
        {
            Module module = Games.Load("keep");
            var vm = new Vm(module, new Host { StandIn = true });
            module.Dispose();
            module.Dispose();
            Throws<ObjectDisposedException>(() => new Vm(module).Dispose());
            vm.Start();
            Throws<ObjectDisposedException>(() => vm.Reload(module));
            Games.Guards(vm, 2);
            Field<int> health = vm.Type("Guard").Field<int>("Health");
            Span<int> all = health.GetAll();
            vm.Dispose();
            vm.Dispose();
            Throws<ObjectDisposedException>(() => health.GetAll());
            Items("10, 10", all.ToArray());
        }

        public static void AFrameAllocatesNothing()
        {
            var host = new Host { OnEffect = effect => That(effect.Name.Length > 0) };
            using Vm vm = Games.Start("keep", host.Function("Luck", "(int): int", call => call.Args.Get<long>(0)));
            Games.Guards(vm, 2000);
            EntityType guards = vm.Type("Guard");
            Field<int> health = guards.Field<int>("Health");
            Field<Point> position = guards.Field<Point>("Position");
            Field<Entity> friend = guards.Field<Entity>("Friend");
            Field<string> state = guards.Field<string>("state"), temper = guards.Field<string>("Temper");
            Method<double> sum = guards.Method<double>("Sum");
            Method<long> gamble = guards.Method<long>("Gamble");
            Method<Entity> greets = guards.Method<Entity>("Greets");
            Message alarm = vm.Message("Alarm");
            void Frame()
            {
                foreach (Entity guard in guards.GetAll())
                {
                    health.Set(guard, health.Get(guard) + 1);
                    friend.Set(guard, greets.Invoke(guard, guard));
                    temper.Set(friend.Get(guard), "Cross");
                    sum.Invoke(guard, gamble.Invoke(guard), 0.5, position.Get(guard));
                    alarm.Send(guard, state.Get(guard).Length);
                }
                position.SetAll(position.GetAll());
                friend.GetAll();
                temper.GetAll();
                vm.Advance(Games.Frame, 1_000_000);
            }
            Frame();
            long before = GC.GetAllocatedBytesForCurrentThread();
            Frame();
            Same(0, GC.GetAllocatedBytesForCurrentThread() - before);
        }

        public static void ThreadsShareAModuleAndAHost()
        {
            using Module module = Games.Load("keep");
            Host host = new Host { StandIn = true }.Function("Luck", "(int): int", call => call.Vm.GetGlobal("Alarms"));
            Parallel.For(0, 8, thread =>
            {
                using var vm = new Vm(module, host);
                vm.Start();
                vm.SetGlobal("Alarms", thread);
                for (int i = 0; i < 1000; ++i) Same(thread + 1, vm.Call("Roll", 6).AsInt());
            });
        }

        private static int Collect()
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
            return 0;
        }

        /// <summary>A VM that its own callbacks hold, with a native entity, a request and a heap to end.</summary>
        [MethodImpl(MethodImplOptions.NoInlining)]
        private static WeakReference Forget(StrongBox<int> callbacks, bool paused)
        {
            Vm? vm = null;
            void Note()
            {
                ++callbacks.Value;
                GC.KeepAlive(vm);
            }
            var host = new Host
            {
                OnCancel = _ => Note(),
                Allocator = (block, _, size) =>
                {
                    Note();
                    return ToolTests.Reallocate(block, size);
                },
            };
            host.Class("Gate", destroyed: _ => Note()).Latent("Gate.Swing", "latent (real): int", (_, _) => Note());
            vm = Games.Start("keep", host);
            vm.Message("Open").Send(vm.Type("Gate").Spawn());
            Games.Guards(vm, 100);
            if (paused) Same(Status.Paused, vm.Advance(Games.Frame, 1));
            That(callbacks.Value > 0);
            return new WeakReference(vm, trackResurrection: true);
        }
    }
}
