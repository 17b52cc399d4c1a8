#nullable enable
using System;
using System.Runtime.InteropServices;

namespace Fabula.Interop
{
    /// <summary>The functions of fabula.h, in its order.</summary>
    internal static unsafe class Native
    {
        public const int ApiLevel = 2;

#if UNITY_IOS && !UNITY_EDITOR
        private const string Library = "__Internal";
#else
        private const string Library = "fabula";
#endif
        private const CallingConvention Cdecl = CallingConvention.Cdecl;

        public static byte Bool(bool truth) => truth ? (byte)1 : (byte)0;

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern FabulaValue fabula_bool(byte truth);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern FabulaValue fabula_int(long number);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern FabulaValue fabula_real(double number);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern FabulaValue fabula_point(double x, double y);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern FabulaValue fabula_string(byte* text);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern FabulaValue fabula_entity(ulong entity);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_return(IntPtr vm, FabulaValue result);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_defer(IntPtr vm, ulong* request);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_fail(IntPtr vm, byte* message);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern byte* fabula_version();

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int fabula_api_level();

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_module_new(void* bytes, nuint size, IntPtr* module, FabulaError* error);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void fabula_module_free(IntPtr module);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_describe(IntPtr module, FabulaValue* description);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_vm_new(IntPtr module, FabulaConfig* config, IntPtr* vm, FabulaError* error);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_vm_free(IntPtr vm);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern byte* fabula_error(IntPtr vm);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_want_effects(IntPtr vm, byte** names, nuint count);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_on_error(IntPtr vm, IntPtr handler, void* user);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_start(IntPtr vm);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_advance(IntPtr vm, long duration);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_advance_within(IntPtr vm, long duration, ulong steps);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_resume(IntPtr vm, ulong steps);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_settle(IntPtr vm);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern long fabula_now(IntPtr vm);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_sentence(IntPtr vm, byte* verb, byte* first, byte* second);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_click(IntPtr vm, byte* name);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_key(IntPtr vm, byte* name);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_walk(IntPtr vm, double x, double y);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_answer(IntPtr vm, FabulaValue answer);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_fire(IntPtr vm, byte* @event);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_send(IntPtr vm, byte* target, byte* message, FabulaValue* args, nuint count);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_call(
            IntPtr vm, byte* routine, FabulaValue* args, nuint count, FabulaValue* result);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_finish(IntPtr vm, ulong request, FabulaValue* result);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_get_global(IntPtr vm, byte* name, FabulaValue* value);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_set_global(IntPtr vm, byte* name, FabulaValue value);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_find(IntPtr vm, byte* name, ulong* entity);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_get_field(IntPtr vm, ulong entity, byte* name, FabulaValue* value);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_set_field(IntPtr vm, ulong entity, byte* name, FabulaValue value);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_column(IntPtr vm, byte* type, byte* field, FabulaColumn* column);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_get_names(IntPtr vm, byte* type, FabulaValue* names);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_get_cell(IntPtr vm, byte* type, byte* field, nuint row, FabulaValue* value);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_set_cell(IntPtr vm, byte* type, byte* field, nuint row, FabulaValue value);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_add_row(IntPtr vm, byte* type, byte* name, FabulaValue fields);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_get_tiles(IntPtr vm, byte* name, byte** solid, uint* width, uint* height);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_look(IntPtr vm, FabulaValue* view);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_get_map(IntPtr vm, byte* name, FabulaValue* map);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern FabulaValue* fabula_member(FabulaValue* record, byte* key);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_look_up(IntPtr vm, MemberKind kind, byte* type, byte* name, uint* member);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_get(IntPtr vm, ulong entity, uint field, FabulaValue* value);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_set(IntPtr vm, ulong entity, uint field, FabulaValue* value);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_invoke(
            IntPtr vm, ulong entity, uint method, FabulaValue* args, nuint count, FabulaValue* result);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_send_to(
            IntPtr vm, ulong entity, uint message, FabulaValue* args, nuint count);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_spawn(IntPtr vm, byte* type, FabulaValue* fields, ulong* entity);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_destroy(IntPtr vm, ulong* entities, nuint count);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern byte fabula_is_alive(IntPtr vm, ulong entity);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_get_name(IntPtr vm, ulong entity, FabulaValue* name);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_get_type(IntPtr vm, ulong entity, FabulaValue* type);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_entities(IntPtr vm, byte* type, ulong* entities, nuint room, nuint* count);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_get_all(IntPtr vm, uint field, FabulaColumn* column);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_set_all(IntPtr vm, uint field, FabulaColumn* column);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_set_language(IntPtr vm, byte* tag);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_get_lines(IntPtr vm, FabulaValue* lines);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_save(IntPtr vm, void** bytes, nuint* size);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_load(IntPtr vm, void* bytes, nuint size, byte anyway);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_reload(IntPtr vm, IntPtr module, byte anyway);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_set_allocator(IntPtr vm, IntPtr allocator, void* user);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_get_memory(IntPtr vm, ulong* used, ulong* heap);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_profile(IntPtr vm, IntPtr clock, void* user);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_get_profile(IntPtr vm, ProfileForm form, FabulaValue* profile);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_record(IntPtr vm, IntPtr write, void* user);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status fabula_attach(IntPtr vm, IntPtr write, IntPtr read, void* user);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern byte fabula_is_recording(IntPtr vm);
    }
}
