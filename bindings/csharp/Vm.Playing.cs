#nullable enable
using System;
using Fabula.Interop;

namespace Fabula
{
    // Each call here runs scripts until all of them wait. Those with a Status return Ok or Quit, and the player's
    // inputs also Refused, with the reason in Error.
    public sealed unsafe partial class Vm
    {
        public long Now
        {
            get
            {
                using Scope scope = Enter();
                return Native.fabula_now(handle);
            }
        }

        /// <summary>Comes first, unless <see cref="Load"/> does.</summary>
        public Status Start()
        {
            using Scope scope = Enter();
            return Played(Native.fabula_start(handle));
        }

        public Status Advance(long microseconds)
        {
            using Scope scope = Enter();
            return Played(Native.fabula_advance(handle, microseconds));
        }

        /// <summary>
        /// Returns Paused soon after so many steps; 0 is no limit. The game can then only be read, resumed or replaced
        /// by a load. The results are those of an advance that ran through.
        /// </summary>
        public Status Advance(long microseconds, ulong steps)
        {
            using Scope scope = Enter();
            return Check(Native.fabula_advance_within(handle, microseconds, steps), Status.Quit, Status.Paused);
        }

        /// <summary>Goes on with a paused advance, and may return Paused again.</summary>
        public Status Resume(ulong steps = 0)
        {
            using Scope scope = Enter();
            return Check(Native.fabula_resume(handle, steps), Status.Quit, Status.Paused);
        }

        /// <summary>Advances until the lines, walks and delays outside the background are over.</summary>
        public Status Settle()
        {
            using Scope scope = Enter();
            return Played(Native.fabula_settle(handle));
        }

        /// <summary>Such as <c>Use key door</c>.</summary>
        public Status Sentence(string verb, string? first = null, string? second = null)
        {
            using Scope scope = Enter();
            return Input(Native.fabula_sentence(handle, Scratch.Name(verb), Scratch.Name(first), Scratch.Name(second)));
        }

        /// <summary>On a verb, a thing, a sprite or a hotspot.</summary>
        public Status Click(string name)
        {
            using Scope scope = Enter();
            return Input(Native.fabula_click(handle, Scratch.Name(name)));
        }

        public Status Key(string name)
        {
            using Scope scope = Enter();
            return Input(Native.fabula_key(handle, Scratch.Name(name)));
        }

        /// <summary>A click on the floor.</summary>
        public Status Walk(Point to)
        {
            using Scope scope = Enter();
            return Input(Native.fabula_walk(handle, to.X, to.Y));
        }

        /// <summary>An option's number from 1, or a part of its text. With no open choice it is queued.</summary>
        public Status Answer(Value answer)
        {
            using Scope scope = Enter();
            return Input(Native.fabula_answer(handle, *Scratch.Put(answer)));
        }

        public Status Fire(string name)
        {
            using Scope scope = Enter();
            return Played(Native.fabula_fire(handle, Scratch.Name(name)));
        }

        /// <summary>To an entity by its name, or to all of a class. The message is without its <c>On</c>.</summary>
        public Status Send(string target, string message, params Value[] args)
        {
            using Scope scope = Enter();
            ReadOnlySpan<Value> values = args;
            return Played(Native.fabula_send(
                handle, Scratch.Name(target), Scratch.Name(message), Scratch.Put(values), (nuint)values.Length));
        }

        /// <summary>A routine that doesn't wait, and is no method.</summary>
        public Value Call(string routine, params Value[] args)
        {
            using Scope scope = Enter();
            ReadOnlySpan<Value> values = args;
            FabulaValue result;
            Check(Native.fabula_call(
                handle, Scratch.Name(routine), Scratch.Put(values), (nuint)values.Length, &result));
            return Reader.Read(&result);
        }

        /// <summary>Ends a line, a walk or a latent call. The result is a latent function's.</summary>
        public Status Finish(Request request, Value result = default)
        {
            using Scope scope = Enter();
            return Played(Native.fabula_finish(handle, request.Handle, Scratch.Put(result)));
        }

        /// <summary>
        /// From now on <see cref="Host.OnEffect"/> hears only these, and the rest cost nothing. Null is all of them.
        /// It comes before <see cref="Record"/> and <see cref="Attach"/>.
        /// </summary>
        public void WantEffects(params string[]? names)
        {
            using Scope scope = Enter();
            int count = names?.Length ?? 0;
            byte** texts = names == null ? null : (byte**)Scratch.Take<IntPtr>(count);
            for (int i = 0; i < count; ++i) texts[i] = Scratch.Name(names![i]);
            Check(Native.fabula_want_effects(handle, texts, (nuint)count));
        }

        /// <summary>A BCP 47 tag, such as <c>pt-BR</c>. It may come before the start, and outlasts loads.</summary>
        public void SetLanguage(string tag)
        {
            using Scope scope = Enter();
            Check(Native.fabula_set_language(handle, Scratch.Name(tag)));
        }

        public byte[] Save()
        {
            using Scope scope = Enter();
            void* bytes;
            nuint size;
            Check(Native.fabula_save(handle, &bytes, &size));
            return new ReadOnlySpan<byte>(bytes, checked((int)size)).ToArray();
        }

        /// <summary>
        /// A save that doesn't fit the scripts is refused, and the game goes on as it was. With
        /// <paramref name="anyway"/> what fits is taken, and <see cref="Error"/> lists the rest.
        /// </summary>
        public Status Load(ReadOnlySpan<byte> save, bool anyway = false)
        {
            using Scope scope = Enter();
            fixed (byte* bytes = save)
            {
                return Played(Native.fabula_load(handle, bytes, (nuint)save.Length, Native.Bool(anyway)));
            }
        }

        /// <summary>As a load, but over to another build. Handles, members and requests hold.</summary>
        public Status Reload(Module module, bool anyway = false)
        {
            using Scope scope = Enter();
            using Module.Loan loan = (module ?? throw new ArgumentNullException(nameof(module))).Borrow();
            return Played(Native.fabula_reload(handle, loan.Handle, Native.Bool(anyway)));
        }

        private Status Input(Status status) => Check(status, Status.Quit, Status.Refused);
    }
}
