; --target ptx --processor sm_60 --steps closure,closure-copy
; Where the back end may copy the closure, its loads no longer claim that it never changes.

; CHECK: load ptr, ptr %closure, align 8{{$}}
define void @kernel(ptr %closure) {
  %out = load ptr, ptr %closure
  store i32 1, ptr %out
  ret void
}
