using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

namespace Fabula.Tests
{
    /// <summary>Runs each public method of the classes named *Tests, as test frameworks need NuGet.</summary>
    internal static class Runner
    {
        private static int Main(string[] filters)
        {
            MethodInfo[] tests = typeof(Runner).Assembly.GetTypes()
                .Where(type => type.Name.EndsWith("Tests", StringComparison.Ordinal))
                .SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.Static))
                .Where(test => filters.All(filter => NameOf(test).Contains(filter, StringComparison.Ordinal)))
                .ToArray();
            int failures = 0;
            foreach (MethodInfo test in tests)
            {
                try
                {
                    test.Invoke(null, null);
                }
                catch (TargetInvocationException failure)
                {
                    Console.WriteLine($"FAIL {NameOf(test)}: {failure.InnerException}\n");
                    ++failures;
                }
            }
            Console.WriteLine($"{tests.Length - failures} of {tests.Length} tests passed.");
            return failures == 0 && tests.Length > 0 ? 0 : 1;
        }

        private static string NameOf(MethodInfo test) => $"{test.DeclaringType!.Name}.{test.Name}";
    }

    internal static class Expect
    {
        public static void That(bool truth, string what = "this")
        {
            if (!truth) throw new InvalidOperationException($"{what} doesn't hold");
        }

        public static void Same<T>(T expected, T actual) =>
            That(EqualityComparer<T>.Default.Equals(expected, actual), $"'{expected}' = '{actual}'");

        public static void Holds(string part, string text) =>
            That(text.Contains(part, StringComparison.Ordinal), $"'{part}' in '{text}'");

        public static void Items<T>(string expected, IEnumerable<T> items) => Same(expected, string.Join(", ", items));

        public static T Throws<T>(Action action) where T : Exception
        {
            try
            {
                action();
            }
            catch (T exception)
            {
                return exception;
            }
            throw new InvalidOperationException($"no {typeof(T).Name} was thrown");
        }

        public static FabulaException Fails(Status status, Action action)
        {
            FabulaException exception = Throws<FabulaException>(action);
            That(exception.Status == status, $"{status} = {exception.Status} ({exception.Message})");
            return exception;
        }
    }
}
