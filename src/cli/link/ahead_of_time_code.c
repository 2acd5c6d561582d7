// spoke-link compiles this into each binary that has ahead-of-time code, which it leaves in the file `code`.
void __spoke_register_code(const char* bytes, unsigned long size);
void __spoke_unregister_code(const char* bytes);

[[gnu::section(".spoke.code")]] static const char code[] = {
#embed "code"
};

// Before any of the program's own constructors, and after its destructors: they may launch kernels.
[[gnu::constructor(100)]] static void enter(void) { __spoke_register_code(code, sizeof code); }
[[gnu::destructor(100)]] static void leave(void) { __spoke_unregister_code(code); }
