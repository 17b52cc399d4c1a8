using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using static Fabula.Tests.Expect;

namespace Fabula.Tests
{
    internal static class ExceptionTests
    {
        private static readonly Exception Oops = new InvalidDataException("oops");

        public static void OneInAnyCallbackOfAScriptFailsItAndReachesTheCaller()
        {
            static void Try(string game, Host host, Action<Vm> provoke)
            {
                using Vm vm = Games.Start(game, host);
                FabulaException failure = Fails(Status.Failed, () => provoke(vm));
                Same(Oops, failure.InnerException);
                Holds("oops", failure.Message);
                That(Fails(Status.Failed, () => vm.Advance(1)).InnerException == null);
            }
            static void Widen(Vm vm) => vm.Type("Gate").Method("Widen").Invoke(vm.Type("Gate").Spawn());
            Try("keep", new Host().Function("Luck", "(int): int", _ => throw Oops), vm => vm.Call("Roll", 6));
            Try("keep", new Host().Class("Gate", _ => throw Oops), Widen);
            Try("keep", new Host().Field<double>("Gate.Angle", "real", _ => throw Oops, (_, _) => { }), Widen);
            Try("keep", new Host().Field<double>("Gate.Angle", "real", _ => 0, (_, _) => throw Oops), Widen);
            Try("keep", new Host().Latent("Gate.Swing", "latent (real): int", (_, _) => throw Oops),
                vm => vm.Message("Open").Send(vm.Type("Gate").Spawn()));
            Try("inn", new Host { TakeOver = _ => throw Oops }, vm => vm.Sentence("Ring", "bell"));
            Try("inn", new Host { OnEffect = effect => _ = effect.Name == "playSound" ? throw Oops : 0 },
                vm => vm.Fire("Storm"));
        }

        public static void AMissingOrUnfitResultFailsTheScript()
        {
            foreach (Host host in new[]
            {
                new Host().Procedure("Luck", "(int): int", _ => { }),
                new Host().Function("Luck", "(int): int", _ => "many"),
            })
            {
                using Vm vm = Games.Start("keep", host);
                Holds("Luck", Fails(Status.Failed, () => vm.Call("Roll", 6)).Message);
            }
        }

        public static void AHandlerThatGoesOnHasDealtWithIt()
        {
            var faults = new List<Fault>();
            var host = new Host { OnError = fault => { faults.Add(fault); return true; } };
            using Vm vm = Games.Start("keep", host.Function("Luck", "(int): int", _ => throw Oops));
            Entity[] crowd = Games.Guards(vm, 3);
            Method<int> gamble = vm.Type("Guard").Method<int>("Gamble");
            That(Fails(Status.Aborted, () => gamble.Invoke(crowd[0])).InnerException == null);
            Same(Oops, faults.Single().Exception);

            faults.Clear();
            vm.SetField(crowd[1], "Share", 0);
            Same(Status.Ok, vm.Advance(3 * Games.Frame));
            Fault fault = faults.Single();
            That(fault.Exception == null && fault.Entity == crowd[1] && fault.Place.Line > 0 && fault.Place.Column > 0);
            Same("Guard#2", fault.Subject);
            Same("Guard.Watching.loop", fault.Stack[0].Routine);
            Holds("zero", fault.Message);
            Holds(fault.Place.ToString(), fault.Report);
            Items("3, 0, 3", vm.Type("Guard").Field<int>("Turns").GetAll().ToArray());
        }

        public static void AHandlerThatStopsOrThrowsLeavesItToTheCaller()
        {
            var second = new InvalidDataException("again");
            Exception? Outcome(Func<Fault, bool> handler)
            {
                var host = new Host { OnError = handler };
                using Vm vm = Games.Start("keep", host.Function("Luck", "(int): int", _ => throw Oops));
                return Fails(Status.Failed, () => vm.Call("Roll", 6)).InnerException;
            }
            Same(Oops, Outcome(_ => false));
            var both = (AggregateException)Outcome(_ => throw second)!;
            That(both.InnerExceptions.SequenceEqual(new[] { Oops, second }));
        }

        public static void OneWithNoScriptToFailStillReachesTheCaller()
        {
            using Vm vm = Games.Start("inn", new Host { TakeOver = _ => true, OnCancel = _ => throw Oops });
            vm.Sentence("Ring", "bell");
            Same(Oops, Throws<FabulaException>(() => vm.Load(vm.Save())).InnerException);
            Same(Oops, Fails(Status.Ok, vm.Dispose).InnerException);
            Throws<ObjectDisposedException>(() => vm.Advance(1));
        }

        public static void OneInAClockOrAnAllocatorReachesTheCaller()
        {
            using Vm vm = Games.Start("keep");
            Games.Guards(vm, 100);
            FabulaException failure = Fails(Status.Ok, () =>
            {
                vm.StartProfile(() => vm.Now);
                vm.Advance(Games.Frame);
            });
            Holds("can't use its VM", failure.InnerException!.ToString());

            failure = Throws<FabulaException>(() =>
            {
                using Vm starved = Games.Start("keep", new Host { Allocator = (_, _, _) => throw Oops });
                Games.Guards(starved, 100);
            });
            Holds("oops", failure.InnerException!.ToString());
        }

        public static void OneWhoseMessageThrowsIsNoWorse()
        {
            using Vm vm = Games.Start("keep", new Host().Function("Luck", "(int): int", _ => throw new Speechless()));
            That(Fails(Status.Failed, () => vm.Call("Roll", 6)).InnerException is Speechless);
        }

        private sealed class Speechless : Exception
        {
            public override string Message => throw new NotSupportedException();
        }
    }
}
