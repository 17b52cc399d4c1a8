#nullable enable
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using Fabula.Interop;

namespace Fabula
{
    // Memory, profiles, records and the debugger. A runtime without FABULA_DEBUGGING refuses all but the first.
    public sealed unsafe partial class Vm
    {
        /// <summary>The bytes that count towards <see cref="Host.MaxMemory"/>, and the size of the heap.</summary>
        public (ulong Used, ulong Heap) Memory
        {
            get
            {
                using Scope scope = Enter();
                ulong used, heap;
                Check(Native.fabula_get_memory(handle, &used, &heap));
                return (used, heap);
            }
        }

        /// <summary>Whether a record or a debugger's stream is still going.</summary>
        public bool IsRecording
        {
            get
            {
                using Scope scope = Enter();
                return Native.fabula_is_recording(handle) != 0;
            }
        }

        internal Func<long>? Clock { get; private set; }

        internal long LatestTime { get; set; }

        internal Channel? Channel { get; private set; }

        /// <summary>Starts a new profile. The clock gives nanoseconds, and is by default the stopwatch.</summary>
        public void StartProfile(Func<long>? clock = null)
        {
            using Scope scope = Enter();
            Func<long>? before = Clock;
            Clock = clock ?? Nanoseconds;
            Status status = Native.fabula_profile(handle, Callbacks.Clock, users);
            if (status != Status.Ok) Clock = before;
            Check(status);
        }

        /// <summary>It can still be read.</summary>
        public void StopProfile()
        {
            using Scope scope = Enter();
            Check(Native.fabula_profile(handle, IntPtr.Zero, null));
        }

        public IReadOnlyList<ProfileRow> GetProfile() =>
            Profile(ProfileForm.Rows).Items.Select(row => new ProfileRow(row)).ToArray();

        /// <summary>As <c>fabula profile</c> prints it.</summary>
        public string GetProfileTable() => Profile(ProfileForm.Table).AsText();

        /// <summary>JSON that speedscope opens.</summary>
        public string GetProfileSpeedscope() => Profile(ProfileForm.Speedscope).AsText();

        /// <summary>
        /// Writes the game as it is now, and from here on each input and each answer of the host's, for
        /// <c>fabula debug --replay</c>. The stream stays yours to flush and close.
        /// </summary>
        public void Record(Stream stream)
        {
            using Scope scope = Enter();
            Open(stream, debugger: false);
            Check(Native.fabula_record(handle, Callbacks.Write, users));
        }

        public void StopRecording()
        {
            using Scope scope = Enter();
            Check(Native.fabula_record(handle, IntPtr.Zero, null));
        }

        /// <summary>
        /// Hands the VM a stream whose other end is <c>fabula dap</c>. This call and each advance wait for the
        /// debugger to let them return, until the stream ends or breaks.
        /// </summary>
        public void Attach(Stream stream)
        {
            using Scope scope = Enter();
            Open(stream, debugger: true);
            Check(Native.fabula_attach(handle, Callbacks.Write, Callbacks.Read, users));
        }

        public void Detach()
        {
            using Scope scope = Enter();
            Check(Native.fabula_attach(handle, IntPtr.Zero, IntPtr.Zero, null));
        }

        private static long Nanoseconds()
        {
            const long PerSecond = 1_000_000_000;
            long seconds = Math.DivRem(Stopwatch.GetTimestamp(), Stopwatch.Frequency, out long ticks);
            return seconds * PerSecond + ticks * PerSecond / Stopwatch.Frequency;
        }

        private void Open(Stream stream, bool debugger)
        {
            if (stream == null) throw new ArgumentNullException(nameof(stream));
            if (IsRecording) throw new FabulaException(Status.Misuse, "the VM has a record or a debugger already");
            Channel = new Channel(stream, debugger);
        }

        private Value Profile(ProfileForm form)
        {
            using Scope scope = Enter();
            FabulaValue profile;
            Check(Native.fabula_get_profile(handle, form, &profile));
            return Reader.Read(&profile);
        }
    }
}
