using System.Collections.Generic;
using System.Linq;
using static Fabula.Tests.Expect;

namespace Fabula.Tests
{
    internal static class PlayTests
    {
        public static void BadModulesSavesAndBindingsSayWhy()
        {
            Fails(Status.BadData, () => new Module(new byte[] { 1, 2, 3 }).Dispose());
            Fails(Status.BadData, () => new Module(default).Dispose());
            using Module module = Games.Load("keep");
            Holds("Luck", Fails(Status.Refused, () => new Vm(module).Dispose()).Message);
            using Vm vm = Games.Start("keep");
            Fails(Status.BadData, () => vm.Load(vm.Save().Take(20).ToArray()));
            Holds("Nothing", Fails(Status.Refused, () => vm.Call("Nothing")).Message);
        }

        public static void AModuleListsItsNativesAndClasses()
        {
            using Module keep = Games.Load("keep"), siege = Games.Load("siege");
            Items(
                "Class Gate, Field Gate.Angle real, Function Gate.Swing latent (real): int, Function Luck (int): int",
                keep.Describe().Natives.Select(native => $"{native.Kind} {native}").OrderBy(line => line));
            TypeDescription guard = keep.Describe().Classes.Single(type => type.Name == "Guard");
            That(guard.Spawned && guard.Parent == null);
            Items("Watching", guard.States);
            Same("Guard", guard.Fields.Single(field => field.Name == "Friend").Signature);
            Same("(int): bool", guard.Methods.Single(method => method.Name == "Hurt").Signature);
            Items("Alarm (int)", guard.Messages);
            Same("Soldier", siege.Describe().Types.Single().Name);
        }

        public static void EffectsAreHeardIfTheyAreWanted()
        {
            var heard = new List<string>();
            using Vm vm = Games.Start("inn", new Host
            {
                OnEffect = effect => heard.Add($"{effect.Time} {effect.Name} {Value.List(effect.Args.ToArray())}"),
            });
            heard.Clear();
            vm.Advance(5000);
            vm.Sentence("Ring", "bell");
            Items("5000 playSound [ding], 5000 sayLine [guest, Anyone?]", heard);
            vm.Settle();
            That(vm.Now > 5000);

            vm.WantEffects("sayLine");
            heard.Clear();
            vm.Fire("Storm");
            Items("", heard);
            vm.WantEffects(null);
            vm.Fire("Storm");
            Holds("thunder", heard.Single());
        }

        public static void APlayersInputMayBeRefused()
        {
            using Vm vm = Games.Start("inn");
            vm.SetLanguage("en-XA");
            Same(Status.Refused, vm.Sentence("Greet", "dragon"));
            Holds("dragon", vm.Error);
            Same(Status.Refused, vm.Click("dragon"));
            Same(Status.Refused, vm.Key("F13"));
            Same(Status.Ok, vm.Answer(1));
            Same(Status.Ok, vm.Walk(new Point(100, 60)));
            vm.Settle();
            Value view = vm.Look();
            Same("en-XA", view["language"].AsText());
            Value guest = view["things"].Items.Single(thing => thing["name"].AsText() == "guest");
            Same(new Point(100, 60), guest["position"].AsPoint());
        }

        public static void AHostTakesWalksAndLinesOver()
        {
            var offers = new List<string>();
            var cancelled = new List<Request>();
            Request latest = default;
            using Vm vm = Games.Start("inn", new Host
            {
                TakeOver = offer =>
                {
                    latest = offer.Request;
                    offers.Add(offer.Path.IsEmpty
                        ? $"{offer.Vm.GetLines()} {offer.Resumed}"
                        : $"{offer.Effect.Name} {offer.Path[^1]} {offer.Duration}");
                    return true;
                },
                OnCancel = cancelled.Add,
            });
            vm.Sentence("Greet", "keeper");
            vm.Finish(latest);
            Request line = latest;
            vm.Load(vm.Save());
            Items(
                "walkToObj <220, 50> 2000000, [{id: welcome, tags: [warm]}] False, [{id: welcome, tags: [warm]}] True",
                offers);
            Same(line, cancelled.Single());
            Fails(Status.Misuse, () => vm.Finish(line));
        }

        public static void NativesOutlastAReloadAndAreResumedByALoad()
        {
            var news = new List<string>();
            var angles = new Dictionary<Entity, float>();
            Request swing = default;
            using Vm vm = Games.Start("keep", new Host()
                .Function("Luck", "(int): int", call => call.Args.Get<int>(0) * 2)
                .Class("Gate", call => news.Add($"created {call.Resumed}"), call => news.Add("destroyed"))
                .Field<float>("Gate.Angle", "real", gate => angles[gate], (gate, angle) => angles[gate] = angle)
                .Latent("Gate.Swing", "latent (real): int", (call, request) =>
                {
                    swing = request;
                    news.Add($"swing {call.Args[0]} {call.Resumed}");
                }));
            Same(13, vm.Call("Roll", 6).AsInt());

            Entity gate = vm.Type("Gate").Spawn();
            angles[gate] = 1;
            vm.Type("Gate").Method("Widen").Invoke(gate);
            Same(1.5f, angles[gate]);

            vm.Send("Gate", "Open");
            byte[] save = vm.Save();
            Method<int> version = vm.Routine<int>("Version");
            using (Module next = Games.Load("keep-2")) vm.Reload(next);
            Same(2, version.Invoke(Entity.None));
            vm.Finish(swing, 7);
            vm.Advance(2 * Games.Frame);
            Same(7, vm.GetField(gate, "Swung").AsInt());
            Items("created False, swing 2 False", news);

            news.Clear();
            vm.Load(save);
            That(!vm.IsAlive(gate));
            vm.Dispose();
            Items("destroyed, created True, swing 2 True, destroyed", news);
        }

        public static void ACallbackMayQueueButNotRun()
        {
            using Vm vm = Games.Start("keep", new Host()
                .Latent("Gate.Swing", "latent (real): int", (call, request) => call.Vm.Finish(request, 4))
                .Function("Luck", "(int): int", call =>
                {
                    Vm caller = call.Vm;
                    Fails(Status.Misuse, () => caller.Advance(1));
                    Fails(Status.Misuse, caller.Dispose);
                    caller.Send("Guard", "Alarm", 3);
                    return caller.GetGlobal("Alarms");
                }));
            Games.Guards(vm, 2);
            Same(1, vm.Call("Roll", 6).AsInt());
            Same(6, vm.GetGlobal("Alarms").AsInt());
            Entity gate = vm.Type("Gate").Spawn();
            vm.Message("Open").Send(gate);
            vm.Advance(2 * Games.Frame);
            Same(4, vm.GetField(gate, "Swung").AsInt());
        }

        public static void ABudgetChangesNoResult()
        {
            using Vm whole = Games.Start("keep"), sliced = Games.Start("keep");
            Games.Guards(whole, 500);
            Games.Guards(sliced, 500);
            whole.Advance(3 * Games.Frame);
            int pauses = 0;
            for (Status status = sliced.Advance(3 * Games.Frame, 100); status == Status.Paused; ++pauses)
            {
                Fails(Status.Misuse, () => sliced.Fire("Anything"));
                status = sliced.Resume(100);
            }
            That(pauses > 3);
            That(whole.Save().SequenceEqual(sliced.Save()));
            Same(Status.Paused, sliced.Advance(Games.Frame, 1)); // And it is disposed of so.
        }

        public static void QuittingIsNoErrorButHasNoResult()
        {
            using Vm vm = Games.Start("keep");
            byte[] save = vm.Save();
            Fails(Status.Quit, () => vm.Call("Leave"));
            Same(Status.Quit, vm.Advance(Games.Frame));
            Same(Status.Ok, vm.Load(save));
        }
    }
}
