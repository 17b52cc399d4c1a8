#nullable enable
using System.Collections.Generic;
using System.Linq;

namespace Fabula
{
    public enum NativeKind { Function, Field, Class }

    /// <summary>What a module needs of its host, and what it has for it.</summary>
    public sealed class Description
    {
        internal Description(Value module)
        {
            Natives = module["natives"].Items.Select(native => new NativeDescription(native)).ToArray();
            Classes = module["classes"].Items.Select(type => new TypeDescription(type)).ToArray();
            Types = module["types"].Items.Select(type => new TypeDescription(type)).ToArray();
        }

        public IReadOnlyList<NativeDescription> Natives { get; }

        /// <summary>Scriptarin's.</summary>
        public IReadOnlyList<TypeDescription> Classes { get; }

        /// <summary>REA's.</summary>
        public IReadOnlyList<TypeDescription> Types { get; }
    }

    public class MemberDescription
    {
        internal MemberDescription(Value member)
        {
            Name = member["name"].AsText();
            Signature = member["signature"].IsNone ? "" : member["signature"].AsText();
        }

        public string Name { get; }

        /// <summary>As <see cref="Host"/> takes it. A field's is its type, and a class's is empty.</summary>
        public string Signature { get; }

        public override string ToString() => $"{Name} {Signature}".TrimEnd();
    }

    public sealed class NativeDescription : MemberDescription
    {
        internal NativeDescription(Value native) : base(native) => Kind = native["kind"].AsText() switch
        {
            "field" => NativeKind.Field,
            "class" => NativeKind.Class,
            _ => NativeKind.Function,
        };

        public NativeKind Kind { get; }
    }

    public sealed class TypeDescription
    {
        internal TypeDescription(Value type)
        {
            Name = type["name"].AsText();
            Parent = type["parent"].IsNone ? null : type["parent"].AsText();
            Spawned = type["spawned"].AsBool();
            States = type["states"].Items.Select(state => state.AsText()).ToArray();
            Fields = Members(type["fields"]);
            Methods = Members(type["methods"]);
            Messages = Members(type["messages"]);
        }

        public string Name { get; }

        /// <summary>The class that it expands.</summary>
        public string? Parent { get; }

        /// <summary>It gets no entity at the start.</summary>
        public bool Spawned { get; }

        public IReadOnlyList<string> States { get; }

        public IReadOnlyList<MemberDescription> Fields { get; }

        public IReadOnlyList<MemberDescription> Methods { get; }

        public IReadOnlyList<MemberDescription> Messages { get; }

        private static MemberDescription[] Members(Value list) =>
            list.Items.Select(member => new MemberDescription(member)).ToArray();
    }
}
