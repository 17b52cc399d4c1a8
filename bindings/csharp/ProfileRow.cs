#nullable enable

namespace Fabula
{
    /// <summary>What a routine, a state, a line or an REA action has cost.</summary>
    public sealed class ProfileRow
    {
        internal ProfileRow(Value row)
        {
            Kind = row["kind"].AsText();
            Name = row["name"].AsText();
            File = row["file"].IsNone ? "" : row["file"].AsText();
            Line = row["line"].IsNone ? 0 : (int)row["line"].AsInt();
            Calls = row["calls"].AsInt();
            Own = row["own"].AsInt();
            Total = row["total"].AsInt();
        }

        public string Kind { get; }

        public string Name { get; }

        public string File { get; }

        public int Line { get; }

        public long Calls { get; }

        /// <summary>In nanoseconds, without what it called.</summary>
        public long Own { get; }

        /// <summary>In nanoseconds.</summary>
        public long Total { get; }
    }
}
