using System;
using System.Diagnostics;
using System.IO;

namespace Fabula.Tests
{
    /// <summary>The modules that tests/csharp/run has left in the current folder.</summary>
    internal static class Games
    {
        public const long Frame = 20_000;

        public static Module Load(string name) => new Module(File.ReadAllBytes($"{name}.fbc"));

        /// <summary>Natives that the host leaves out have stand-ins.</summary>
        public static Vm Start(string name, Host? host = null)
        {
            host ??= new Host();
            host.StandIn = true;
            using Module module = Load(name);
            var vm = new Vm(module, host);
            Expect.Same(Status.Ok, vm.Start());
            return vm;
        }

        public static Entity[] Guards(Vm vm, int count)
        {
            EntityType guards = vm.Type("Guard");
            for (int i = 0; i < count; ++i) guards.Spawn();
            return guards.GetAll().ToArray();
        }

        /// <summary>Gives what the program prints.</summary>
        public static string Run(string program, string arguments, string input)
        {
            using Process process = Process.Start(new ProcessStartInfo(program, arguments)
            {
                RedirectStandardInput = true,
                RedirectStandardOutput = true,
                UseShellExecute = false,
            })!;
            process.StandardInput.Write(input);
            process.StandardInput.Close();
            string output = process.StandardOutput.ReadToEnd();
            process.WaitForExit();
            Expect.That(process.ExitCode == 0, $"the success of {program} {arguments}");
            return output;
        }

        public static string Setting(string name) =>
            Environment.GetEnvironmentVariable(name) ?? throw new InvalidOperationException($"{name} isn't set");
    }
}
