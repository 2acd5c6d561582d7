; --target ptx --steps copies
; A short copy becomes its widest loads, and then its stores. Long ones and those of variables stay.

; CHECK: load <4 x i32>, {{.*}} align 16
; CHECK: load <4 x i32>, {{.*}} align 16
; CHECK-COUNT-2: store <4 x i32>
; CHECK-COUNT-3: load i32, {{.*}} align 4
; CHECK-COUNT-3: store i32
; CHECK: memcpy{{.*}} i64 64
; CHECK: memcpy{{.*}} %variable
define void @kernel(ptr %closure) {
  %variable = alloca [16 x i8], align 16
  %from = load ptr, ptr %closure
  %to = load ptr, ptr %from
  call void @llvm.memcpy.p0.p0.i64(ptr align 32 %to, ptr align 32 %from, i64 32, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 %to, ptr align 16 %from, i64 12, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 %to, ptr align 1 %from, i64 64, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 %variable, ptr align 16 %from, i64 16, i1 false)
  ret void
}
