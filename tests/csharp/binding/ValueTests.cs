using System;
using System.Linq;
using static Fabula.Tests.Expect;

namespace Fabula.Tests
{
    internal static class ValueTests
    {
        public static void AValueIsOnlyWhatItIs()
        {
            Same(3.0, new Value(3).AsReal());
            Throws<InvalidCastException>(() => new Value(3.5).AsInt());
            Throws<InvalidCastException>(() => new Value(1).AsBool());
            Throws<InvalidCastException>(() => Value.None.AsText());
            Throws<InvalidCastException>(() => Value.Name("hall").AsEntity());
            Throws<InvalidCastException>(() => _ = Value.List(1)["key"]);
            That(new Value((string?)null).IsNone && new Value(Entity.None).IsNone && Value.None.AsEntity().IsNone);
        }

        public static void ValuesCompareAndPrintByTheirContents()
        {
            static Value Make(string key) => Value.Record((key, Value.List(1, 2.5, true, "a", new Point(1, 2))));
            Same(Make("a"), Make("a"));
            Same(Make("a").GetHashCode(), Make("a").GetHashCode());
            That(Make("a") != Make("b") && Value.List(1) != Value.List(1, 1) && new Value(1) != new Value(true));
            Same("{a: [1, 2.5, true, a, <1, 2>]}", Make("a").ToString());
        }

        public static void CollectionsGoInAndComeOut()
        {
            using Vm vm = Games.Start("keep");
            Value prize = Value.Record(("Gold", long.MinValue), ("What", "ring"));
            Value stock = Value.Dictionary((7, "rope"), (-2, "oil"));
            Value words = Value.List(Enumerable.Range(0, 5000).Select(i => new Value($"word {i}")).ToArray());
            vm.SetGlobal("Prize", prize);
            vm.SetGlobal("Stock", stock);
            vm.SetGlobal("Words", words);
            Value[] kept = { vm.GetGlobal("Prize"), vm.GetGlobal("Stock"), vm.GetGlobal("Words") };
            vm.Dispose();
            That(kept.SequenceEqual(new[] { prize, stock, words }));
            Same("oil", kept[1]["-2"].AsText());
            Same(7, kept[1].KeyAt(0).AsInt());
            That(kept[0]["Silver"].IsNone);
        }

        public static void TextsOfEachLengthComeBackAsTheyWere()
        {
            using Vm vm = Games.Start("keep");
            foreach (int length in Enumerable.Range(0, 80).Concat(Enumerable.Range(16_200, 200)).Append(1_000_000))
            {
                string text = new string('x', length) + (length % 2 == 0 ? "" : "é\0語😀");
                That(text == vm.Call("Echo", text).AsText(), $"the echo of {length}");
            }
            Same("\uFFFD", vm.Call("Echo", "\uD800").AsText());
        }

        public static void WhatCannotBePassedIsMisuse()
        {
            using Vm vm = Games.Start("keep");
            Value deep = Value.None;
            for (int i = 0; i < 100_000; ++i) deep = Value.List(deep);
            Fails(Status.Misuse, () => vm.SetGlobal("Words", deep));
            Fails(Status.Misuse, () => vm.GetGlobal("Alarms\0!"));
            Fails(Status.Misuse, () => vm.GetGlobal(null!));
            Same(0, vm.GetGlobal("Alarms").AsInt());
        }
    }
}
