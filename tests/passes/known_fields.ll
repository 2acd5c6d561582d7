; --target cpu --values 8,4,7 --steps fields
; A promised integer replaces the loads of its field, and no others.

; CHECK: %sum = add i32 7, %other
define void @kernel(ptr %closure) {
  %known_at = getelementptr i8, ptr %closure, i64 8
  %known = load i32, ptr %known_at
  %other_at = getelementptr i8, ptr %closure, i64 12
  %other = load i32, ptr %other_at
  %sum = add i32 %known, %other
  %out = load ptr, ptr %closure
  store i32 %sum, ptr %out
  ret void
}
