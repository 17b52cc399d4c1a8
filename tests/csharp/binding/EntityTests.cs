using System;
using System.Linq;
using static Fabula.Tests.Expect;

namespace Fabula.Tests
{
    internal static class EntityTests
    {
        public static void MembersAreReadWrittenAndCalledByHandle()
        {
            using Vm vm = Games.Start("keep");
            EntityType guards = vm.Type("Guard");
            Entity ann = guards.Spawn(), bob = guards.Spawn(Value.Record(("Health", 3), ("Friend", ann)));
            Same(ann, guards.Field<Entity>("Friend").Get(bob));
            Same(Entity.None, guards.Field<Entity>("Friend").Get(ann));
            Same("Guard#1", guards.Field<string>("Friend").Get(bob));
            Same(new Value(ann), guards.Field<Value>("Friend").Get(bob));
            Same(bob, vm.Find("Guard#2"));
            Same("Guard#2", vm.GetName(bob));
            Same("Guard", vm.GetTypeName(bob));
            That(vm.Find("Nobody").IsNone);

            guards.Field<string>("Temper").Set(ann, "Cross");
            Same(Value.Name("Cross"), vm.GetField(ann, "Temper"));
            vm.SetField(ann, "Nerve", 0.25);
            Same(0.25f, guards.Field<float>("Nerve").Get(ann));

            That(guards.Method<bool>("Hurt").Invoke(bob, 3));
            Same(7.5, guards.Method<double>("Sum").Invoke(ann, 1, 2.5, new Point(3, 4)));
            Same(bob, guards.Method<Entity>("Greets").Invoke(ann, bob));
            vm.Global<long>("Alarms").Set(10);
            vm.Message("Alarm").Send(ann, 5);
            Same(15, vm.Global<int>("Alarms").Get());

            vm.Destroy(ann);
            That(!vm.IsAlive(ann) && vm.IsAlive(bob));
            Fails(Status.Misuse, () => guards.Field<int>("Health").Get(ann));
            vm.Destroy(new[] { ann, bob });
            Same(0, guards.Count);
        }

        public static void AWrongNameOrTypeIsTold()
        {
            using Vm vm = Games.Start("keep");
            EntityType guards = vm.Type("Guard");
            Entity guard = guards.Spawn(Value.Record(("Health", 1L << 40)));
            Holds("Helth", Fails(Status.Refused, () => guards.Field<int>("Helth")).Message);
            Fails(Status.Refused, () => vm.Type("Gard").Spawn());
            Fails(Status.Refused, () => guards.Field<string>("Health").Set(guard, "good"));
            Fails(Status.Refused, () => guards.Method("Hurt").Invoke(guard, 1, 2));
            Throws<NotSupportedException>(() => guards.Field<decimal>("Health"));
            Throws<InvalidCastException>(() => guards.Field<bool>("Health").Get(guard));
            Throws<InvalidCastException>(() => guards.Field<Point>("Health").GetAll());
            Throws<OverflowException>(() => guards.Field<int>("Health").Get(guard));
            Throws<FabulaException>(() => guards.Field<int>("Health").SetAll(new int[2]));
            Throws<FabulaException>(() => guards.Field<string>("Temper").SetAll(new string[2]));
        }

        public static void BulkReadsAndWritesAgreeWithSingleOnes()
        {
            using Vm vm = Games.Start("keep");
            Same(0, vm.Type("Guard").Field<Point>("Position").GetAll().Length);
            Entity[] crowd = Games.Guards(vm, 3000);
            void Try<T>(string name, Func<int, T> make)
            {
                Field<T> field = vm.Type("Guard").Field<T>(name);
                T[] values = Enumerable.Range(0, crowd.Length).Select(make).ToArray();
                field.SetAll(values);
                That(values.SequenceEqual(crowd.Select(field.Get)), $"writing {name}");
                That(values.SequenceEqual(field.GetAll().ToArray()), $"reading {name}");
            }
            Try("Health", i => -i);
            Try("Health", i => (long)i << 33);
            Try("Nerve", i => i / 4f);
            Try("Nerve", i => i / 7.0);
            Try("Awake", i => i % 3 == 0);
            Try("Position", i => new Point(i, -i));
            Try("Friend", i => i == 0 ? Entity.None : crowd[i - 1]);
            Try("Temper", i => i % 2 == 0 ? "Calm" : "Cross");
        }

        public static void RowsAndTilesAreReached()
        {
            using Vm vm = Games.Start("siege");
            EntityType soldiers = vm.Type("Soldier");
            vm.AddRow("Soldier", "archer", Value.Record(("Life", 5)));
            Entity third = soldiers.Spawn(Value.Record(("Position", new Point(1, 2))));
            vm.SetCell("Soldier", "Motto", 1, "Aim");
            vm.Advance(Games.Frame);
            Items("9, 4, -1", vm.GetColumn<double>("Soldier", "Life"));
            Items("scout, archer", vm.GetNames("Soldier").Items.Take(2));
            Same("Aim", vm.GetCell("Soldier", "Motto", 1).AsText());
            Throws<FabulaException>(() => vm.GetCell("Soldier", "Motto", -1));

            vm.Destroy(vm.Find("scout"));
            vm.Load(vm.Save());
            Same(new Point(1, 2), soldiers.Field<Point>("Position").Get(third));
            Items("Aim, ", soldiers.Field<string>("Motto").GetAll().ToArray());

            bool[,] solid = vm.GetTiles();
            Same(2, solid.GetLength(0));
            Items("False, False, True, True, False, False", solid.Cast<bool>());
            Items("..#, #..", vm.GetMap("yard")["rows"].Items);
        }
    }
}
