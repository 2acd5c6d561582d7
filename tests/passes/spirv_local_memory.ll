; --target spirv --kind nd_range --steps kernel-function
; Variables come first in the one block of local memory, and what the launch sizes follows, aligned.

; CHECK: define spir_kernel void @spoke_kernel(ptr byval(%parameters) {{.*}}, ptr addrspace(3) [[BLOCK:%.*]])
; CHECK: [[START:%.*]] = addrspacecast ptr addrspace(3) [[BLOCK]] to ptr
; CHECK: getelementptr inbounds i8, ptr [[START]], i64 128
@total = global i32 poison, section "spoke.local"

define void @kernel(ptr %closure) {
  %sized = call ptr @__spoke_dynamic_local()
  %x = load i32, ptr %sized
  store i32 %x, ptr @total
  ret void
}

declare ptr @__spoke_dynamic_local()
