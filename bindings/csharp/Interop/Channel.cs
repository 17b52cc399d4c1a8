#nullable enable
using System;
using System.IO;

namespace Fabula.Interop
{
    /// <summary>The stream of a record, or of a debugger. A debugger that hangs up is no error.</summary>
    internal sealed class Channel
    {
        private readonly Stream stream;
        private readonly bool debugger;
        private readonly byte[] received = new byte[4096];
        private int next, end;

        public Channel(Stream stream, bool debugger) => (this.stream, this.debugger) = (stream, debugger);

        public bool Write(ReadOnlySpan<byte> bytes)
        {
            try
            {
                stream.Write(bytes);
                if (debugger) stream.Flush();
                return true;
            }
            catch (IOException) when (debugger)
            {
                return false;
            }
        }

        public int Read()
        {
            try
            {
                if (next == end) (next, end) = (0, stream.Read(received, 0, received.Length));
                return next == end ? -1 : received[next++];
            }
            catch (IOException)
            {
                return -1;
            }
        }
    }
}
