#nullable enable
using System;
using System.Collections.Generic;
using Fabula.Interop;

namespace Fabula
{
    public enum Status
    {
        Ok,

        /// <summary>The game has quit. Only a load goes on from here.</summary>
        Quit,

        /// <summary>A script has failed, or passed a limit. A load or a reload goes on from here.</summary>
        Failed,

        /// <summary>The game doesn't take this: an unknown name, an unfit value, a thing out of reach.</summary>
        Refused,

        /// <summary>The host's mistake, such as a stale handle or a call at the wrong time.</summary>
        Misuse,

        /// <summary>The bytes are no whole module or save.</summary>
        BadData,
        NoMemory,

        /// <summary>An advance has used its steps. <see cref="Vm.Resume"/> goes on with it.</summary>
        Paused,

        /// <summary>The routine that the host called has failed, so it has no result. The game goes on.</summary>
        Aborted,
    }

    /// <summary>A call has failed, or a callback threw the inner exception during it.</summary>
    public sealed class FabulaException : Exception
    {
        public FabulaException(Status status, string message, Exception? inner = null) : base(message, inner) =>
            Status = status;

        /// <summary>What the runtime answered. It is Ok or Paused if the callback had no script to fail.</summary>
        public Status Status { get; }
    }

    /// <summary>A place in the scripts. Its texts are empty where there is none.</summary>
    public sealed class Place
    {
        internal unsafe Place(FabulaPlace* place)
        {
            Routine = Reader.Copy(place->routine);
            File = Reader.Copy(place->file);
            Line = (int)place->line;
            Column = (int)place->column;
        }

        /// <summary>Such as <c>Guard.Patrol.loop</c>.</summary>
        public string Routine { get; }

        public string File { get; }

        public int Line { get; }

        public int Column { get; }

        public override string ToString() => $"{File}:{Line}:{Column}";
    }

    /// <summary>An error in a script.</summary>
    public sealed class Fault
    {
        internal unsafe Fault(Vm vm, FabulaFault* fault)
        {
            Vm = vm;
            Message = Reader.Copy(fault->message);
            Report = Reader.Copy(fault->report);
            Subject = Reader.Copy(fault->subject);
            Entity = new Entity(fault->entity);
            Place = new Place(&fault->place);
            var stack = new Place[(int)fault->depth];
            for (int i = 0; i < stack.Length; ++i) stack[i] = new Place(fault->stack + i);
            Stack = stack;
        }

        public Vm Vm { get; }

        public string Message { get; }

        /// <summary>The message with the place and the stack.</summary>
        public string Report { get; }

        /// <summary>The name of the entity, REA row or script whose code it was.</summary>
        public string Subject { get; }

        /// <summary>The subject, if it is an entity or a row, and lives.</summary>
        public Entity Entity { get; }

        public Place Place { get; }

        /// <summary>Innermost first.</summary>
        public IReadOnlyList<Place> Stack { get; }

        /// <summary>What a callback threw, if that is why the script failed.</summary>
        public Exception? Exception { get; internal set; }

        public override string ToString() => Report;
    }
}
