#nullable enable
using System;
using Fabula.Interop;

namespace Fabula
{
    // Entities by handle, for what is done in each frame. What is looked up holds for the VM's whole life.
    public sealed unsafe partial class Vm
    {
        /// <summary>A class, which includes those that expand it, or an REA type.</summary>
        public EntityType Type(string name) =>
            new EntityType(this, name ?? throw new ArgumentNullException(nameof(name)));

        public Global<T> Global<T>(string name) => new Global<T>(this, LookUp(MemberKind.Field, null, name));

        /// <summary>A routine outside all classes. It is invoked on <see cref="Entity.None"/>.</summary>
        public Method<T> Routine<T>(string name) => new Method<T>(this, LookUp(MemberKind.Method, null, name));

        /// <summary>Named without its <c>On</c>.</summary>
        public Message Message(string name) => new Message(this, LookUp(MemberKind.Message, null, name));

        public bool IsAlive(Entity entity)
        {
            using Scope scope = Enter();
            return Native.fabula_is_alive(handle, entity.Handle) != 0;
        }

        /// <summary>As in traces: <c>Guard#7</c>.</summary>
        public string GetName(Entity entity)
        {
            using Scope scope = Enter();
            FabulaValue name;
            Check(Native.fabula_get_name(handle, entity.Handle, &name));
            return Reader.Read(&name).AsText();
        }

        /// <summary>The name of its own class or REA type.</summary>
        public string GetTypeName(Entity entity)
        {
            using Scope scope = Enter();
            FabulaValue type;
            Check(Native.fabula_get_type(handle, entity.Handle, &type));
            return Reader.Read(&type).AsText();
        }

        /// <summary>Runs its <c>exit</c>, and returns Ok or Quit. One that is gone already is passed over.</summary>
        public Status Destroy(Entity entity) => Destroy(new ReadOnlySpan<Entity>(&entity, 1));

        public Status Destroy(ReadOnlySpan<Entity> entities)
        {
            using Scope scope = Enter();
            // A copy, since a callback may ask for the same entities again, into the same array.
            Entity* copy = Scratch.Take<Entity>(entities.Length);
            entities.CopyTo(new Span<Entity>(copy, entities.Length));
            return Played(Native.fabula_destroy(handle, (ulong*)copy, (nuint)entities.Length));
        }

        internal uint LookUp(MemberKind kind, string? type, string name)
        {
            using Scope scope = Enter();
            uint member;
            Check(Native.fabula_look_up(handle, kind, Scratch.Name(type), Scratch.Name(name), &member));
            return member;
        }
    }
}
