; --target ptx --small-range --steps retarget,kernel-function
; Threads past the end of the range leave, and a small range has 32-bit positions.

; CHECK: define ptx_kernel void @spoke_kernel(ptr {{.*}}byval{{.*}}, ptr {{.*}}byval([256 x i8])
; CHECK: call i32 @llvm.nvvm.read.ptx.sreg.tid.x
; CHECK: icmp ult i32
; CHECK: br i1 {{.*}}, label %outside
; CHECK: addrspacecast ptr %data to ptr addrspace(1)
define void @kernel(ptr %closure) {
  %data = load ptr, ptr %closure
  %id = call i64 @__spoke_global_id(i32 0)
  store i64 %id, ptr %data
  ret void
}

declare i64 @__spoke_global_id(i32)
