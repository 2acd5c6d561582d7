; --target ptx --kind nd_range --steps warp-order
; Only a store and a load of local memory with no barrier between them keep their order.

; CHECK: store volatile i32 1
; CHECK: %unfenced = load volatile
; CHECK: store i32 2
; CHECK: %fenced = load i32
@tile = addrspace(3) global [2 x i32] poison

define void @kernel(ptr %closure) {
  store i32 1, ptr addrspace(3) @tile
  %unfenced = load i32, ptr addrspace(3) @tile
  store i32 2, ptr addrspace(3) @tile
  call void @llvm.nvvm.bar.warp.sync(i32 -1)
  %fenced = load i32, ptr addrspace(3) @tile
  ret void
}
