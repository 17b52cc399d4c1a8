// An engine's side of 2,000 scripted guards, without the engine. docs/csharp.md says how to run it.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Fabula;

internal sealed class Garrison : IDisposable
{
    private const long Frame = 20_000;
    private const long Flight = 10 * Frame;
    private const ulong StepsPerSlice = 2_000;

    private readonly HashSet<Entity> actors = new();
    private readonly Dictionary<Request, long> arrows = new(); // With when each lands.
    private readonly List<Request> landed = new();
    private readonly Vm vm;
    private int shots;

    private Garrison(Module module)
    {
        var host = new Host { Frame = Frame, OnError = Report, OnCancel = arrow => arrows.Remove(arrow) };
        host.Class("Guard", call => actors.Add(call.Self), call => actors.Remove(call.Self));
        host.Latent("Guard.Shoot", "latent (point): bool", (call, arrow) =>
        {
            if (!call.Resumed) ++shots;
            arrows[arrow] = call.Vm.Now + Flight;
        });
        vm = new Vm(module, host);
    }

    public void Dispose() => vm.Dispose();

    private static int Main(string[] args)
    {
        if (args.Length != 1)
        {
            Console.Error.WriteLine("Usage: Garrison GAME.fbc");
            return 2;
        }
        try
        {
            using var module = new Module(File.ReadAllBytes(args[0]));
            using var garrison = new Garrison(module);
            garrison.Play(module);
            return 0;
        }
        catch (Exception problem) when (problem is FabulaException or IOException)
        {
            Console.Error.WriteLine(problem.Message);
            return 1;
        }
    }

    private static bool Report(Fault fault)
    {
        Console.WriteLine($"{fault.Subject} failed in {fault.Place.Routine}: {fault.Message}");
        return true;
    }

    private void Play(Module module)
    {
        // Names are looked up once.
        EntityType guards = vm.Type("Guard");
        Field<int> health = guards.Field<int>("Health"), mouths = guards.Field<int>("Mouths");
        Method<bool> hurt = guards.Method<bool>("Hurt");
        Message alarm = vm.Message("Alarm");
        Global<int> hits = vm.Global<int>("Hits");

        vm.Start();
        for (int i = 0; i < 2000; ++i) guards.Spawn(Value.Record(("Position", new Point(i % 50, i / 50))));
        Console.WriteLine($"{actors.Count} guards are on watch.");

        // One guard's error ends only its own code.
        Entity unlucky = guards.GetAll()[1999];
        mouths.Set(unlucky, 0);
        Run(frames: 30);
        Console.WriteLine($"{health.GetAll().ToArray().Count(each => each > 10)} have eaten.");

        // A reload revives that code, and the arrows stay in the air.
        foreach (Entity guard in guards.GetAll()) alarm.Send(guard, new Point(0, 0));
        mouths.Set(unlucky, 1);
        vm.Reload(module);
        byte[] save = vm.Save();
        vm.StartProfile();
        Run(frames: 30);
        vm.StopProfile();
        Console.WriteLine($"{shots} shots gave {hits.Get()} hits. The last guard has {health.Get(unlucky)} health.");
        ProfileRow busiest = vm.GetProfile().Where(row => row.Kind == "state").OrderBy(row => row.Calls).Last();
        Console.WriteLine($"The busiest state is {busiest.Name}.");

        foreach (Entity guard in guards.GetAll())
        {
            if (hurt.Invoke(guard, 20)) vm.Destroy(guard);
        }
        Console.WriteLine($"A volley leaves {actors.Count} guards.");

        vm.Load(save);
        Console.WriteLine($"The save has {actors.Count} guards, and {arrows.Count} arrows in the air.");
    }

    private void Run(int frames)
    {
        for (int frame = 0; frame < frames; ++frame)
        {
            // Between slices, an engine would do other work.
            Status status = vm.Advance(Frame, StepsPerSlice);
            while (status == Status.Paused) status = vm.Resume(StepsPerSlice);

            landed.Clear();
            foreach ((Request arrow, long due) in arrows)
            {
                if (due <= vm.Now) landed.Add(arrow);
            }
            foreach (Request arrow in landed)
            {
                if (arrows.Remove(arrow)) vm.Finish(arrow, true);
            }
        }
    }
}
