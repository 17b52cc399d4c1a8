using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Text;
using System.Text.RegularExpressions;
using static Fabula.Tests.Expect;

namespace Fabula.Tests
{
    /// <summary>Holds the binding's declarations to fabula.h.</summary>
    internal static class HeaderTests
    {
        private const BindingFlags Statics = BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic;
        private static readonly Assembly Binding = typeof(Vm).Assembly;
        private static readonly string HeaderPath = Games.Setting("FABULA_HEADER");
        private static readonly string Header = Regex.Replace(File.ReadAllText(HeaderPath), @"(?s)/\*.*?\*/", "");

        private static readonly Dictionary<string, string> Scalars = new()
        {
            ["void"] = "Void",
            ["bool"] = "Byte",
            ["char"] = "Byte",
            ["uint8_t"] = "Byte",
            ["int"] = "Int32",
            ["uint32_t"] = "UInt32",
            ["int64_t"] = "Int64",
            ["uint64_t"] = "UInt64",
            ["size_t"] = "UIntPtr",
            ["double"] = "Double",
        };

        public static void EachFunctionIsBoundWithItsSignature()
        {
            string[] declared = Find(@"FABULA_API ([\w *]+?)(fabula_\w+)\(([^)]*)\);")
                .Select(parts => $"{parts[2]} {Signature(parts[1], parts[3])}").ToArray();
            Same(Find(@"\bfabula_\w+\(").Length, declared.Length);
            SameLines(declared, Imports().Select(import => $"{import.Name} {Signature(import)}"));
            That(Imports().All(import =>
                import.GetCustomAttribute<DllImportAttribute>()!.CallingConvention == CallingConvention.Cdecl));
        }

        public static void EachFunctionIsUsedButThoseThatValueReplaces()
        {
            string sources = string.Concat(
                Directory.GetFiles(Games.Setting("FABULA_BINDING"), "*.cs").Select(File.ReadAllText));
            Items(
                "fabula_bool, fabula_entity, fabula_int, fabula_member, fabula_point, fabula_real, fabula_string",
                Imports().Select(import => import.Name).OrderBy(name => name, StringComparer.Ordinal)
                    .Where(name => !sources.Contains($"Native.{name}(", StringComparison.Ordinal)));
        }

        public static void EachCallbackHasItsSignature() => SameLines(
            Find(@"([\w *]+)\(\*(\w+)\)\(([^)]*)\);").Select(parts =>
            {
                string name = parts[2].StartsWith("Fabula", StringComparison.Ordinal)
                    ? parts[2]
                    : $"Fabula{Pascal(parts[2])}Callback";
                return $"{name} {Signature(parts[1], parts[3])}";
            }),
            Interop(typeof(MulticastDelegate)).Select(type => $"{type.Name} {Signature(type.GetMethod("Invoke")!)}"));

        public static void EachCallbackIsStaticAndMarkedForAheadOfTimeCompilers()
        {
            Delegate[] kept = TypeNamed("Callbacks").GetFields(Statics)
                .Select(field => field.GetValue(null)).OfType<Delegate>().ToArray();
            SameLines(
                Interop(typeof(MulticastDelegate)).Select(type => type.Name),
                kept.Select(callback => callback.GetType().Name));
            foreach (Delegate callback in kept)
            {
                CustomAttributeData mark = callback.Method.CustomAttributes
                    .Single(attribute => attribute.AttributeType.Name == "MonoPInvokeCallbackAttribute");
                That(callback.Method.IsStatic && callback.GetType().Equals(mark.ConstructorArguments[0].Value));
            }
        }

        public static void EachEnumHasTheSameMembersInOrder() => SameLines(
            Find(@"typedef enum Fabula(\w+) \{([^}]*)\}").Select(parts =>
                $"{parts[1]} {Pascal(Regex.Replace(parts[2], @"\s|FABULA_(PROFILE_)?", "").Replace(",", ",_"))}"),
            Binding.GetTypes().Where(type => type.IsEnum && type != typeof(NativeKind))
                .Select(type => $"{type.Name} {string.Join(",", Enum.GetNames(type))}"));

        public static void EachStructHasTheSameFieldsOfBlittableTypes() => SameLines(
            Find(@"typedef struct (\w+) \{([^}]*)\}").SelectMany(parts =>
                parts[2].Split(';').SkipLast(1).SelectMany(FieldsOf).Select(field => $"{parts[1]} {field}")),
            Structs().SelectMany(type => type.GetFields().Select(field =>
                $"{type.Name} {(field.FieldType.IsNested ? "array" : field.FieldType.Name)} {field.Name}")));

        public static void TheCCompilerAgreesOnEachSizeAndOffset()
        {
            var claims = new StringBuilder();
            void Claim(string claim) => claims.AppendLine($"_Static_assert({claim}, \"{claim}\");");
            foreach (Type type in Structs())
            {
                Claim($"sizeof({type.Name}) == {Marshal.SizeOf(type)}");
                foreach (FieldInfo field in type.GetFields())
                {
                    Claim($"offsetof({type.Name}, {field.Name}) == {Marshal.OffsetOf(type, field.Name)}");
                }
            }
            Claim($"sizeof(FabulaPoint) == {Marshal.SizeOf<Point>()}");
            Claim($"sizeof(FabulaEntity) == {Marshal.SizeOf<Entity>()}");
            Claim($"FABULA_API_LEVEL == {TypeNamed("Native").GetField("ApiLevel")!.GetValue(null)}");
            Games.Run(Games.Setting("CC"), $"-fsyntax-only -include \"{HeaderPath}\" -x c -", claims.ToString());
        }

        private static string[][] Find(string pattern) => Regex.Matches(Header, pattern)
            .Select(match => match.Groups.Cast<Group>().Select(group => group.Value).ToArray()).ToArray();

        private static Type TypeNamed(string name) => Binding.GetType($"Fabula.Interop.{name}", throwOnError: true)!;

        private static IEnumerable<Type> Interop(Type parent) => Binding.GetTypes()
            .Where(type => type.BaseType == parent && type.Name.StartsWith("Fabula", StringComparison.Ordinal));

        private static IEnumerable<Type> Structs() => Interop(typeof(ValueType));

        private static IEnumerable<MethodInfo> Imports() => TypeNamed("Native").GetMethods(Statics)
            .Where(method => method.Attributes.HasFlag(MethodAttributes.PinvokeImpl));

        private static string Pascal(string name) =>
            Regex.Replace(name.ToLowerInvariant(), "(?:^|_)(.)", match => match.Groups[1].Value.ToUpperInvariant());

        private static string Signature(MethodInfo method) => method.ReturnType.Name +
            $"({string.Join(", ", method.GetParameters().Select(each => each.ParameterType.Name))})";

        private static string Signature(string result, string parameters)
        {
            IEnumerable<string> types = parameters == "void"
                ? Array.Empty<string>()
                : parameters.Split(',').Select(parameter => Managed(Regex.Replace(parameter, @"\w+$", "")));
            return $"{Managed(result)}({string.Join(", ", types)})";
        }

        private static IEnumerable<string> FieldsOf(string declaration)
        {
            if (Regex.Match(declaration, @"\(\*(\w+)\)") is { Success: true } callback)
            {
                return new[] { $"IntPtr {callback.Groups[1].Value}" };
            }
            Match parts = Regex.Match(declaration, @"^\s*(?:const |struct )*(\w+)(?:,? ?(\*?) ?(\w+)(\[\d+\])?)+$");
            return parts.Groups[3].Captures.Select((name, i) => parts.Groups[4].Success
                ? $"array {name}"
                : $"{Managed(parts.Groups[1].Value + parts.Groups[2].Captures[i].Value)} {name}");
        }

        /// <summary>The name that reflection must give for a type of C.</summary>
        private static string Managed(string spelling)
        {
            string whole = Regex.Replace(spelling, @"\bconst\b|\btypedef\b|\s", ""), name = whole.TrimEnd('*');
            string stars = whole.Substring(name.Length);
            if (Scalars.TryGetValue(name, out string? scalar)) return scalar + stars;
            if (Find($@"typedef struct {name} {name};").Any()) return "IntPtr" + stars.Substring(1);
            if (Find($@"typedef (\w+) {name};").FirstOrDefault() is string[] alias) return Managed(alias[1] + stars);
            if (Find($@"typedef enum {name} ").Any()) return name.Substring("Fabula".Length) + stars;
            return Find($@"\(\*{name}\)").Any() ? "IntPtr" : whole;
        }

        private static void SameLines(IEnumerable<string> header, IEnumerable<string> binding)
        {
            That(header.Any(), "that anything was found");
            Items("", header.Except(binding).Select(line => $"\nmissing: {line}")
                .Concat(binding.Except(header).Select(line => $"\nextra: {line}")));
        }
    }
}
