"""Numba's compiler, without the work that kernels which never allocate have no use for.

Numba has LLVM optimise each function three times, so that reference counts cancel out, and then again within
each of its callers. It also generates machine code for functions that are only ever inlined. Here a kernel is
optimised once, after its steps have been linked into it.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.typed_passes import InlineOverloads, NopythonRewrites
from numba.core.untyped_passes import InlineClosureLikes

_NEEDLESS_PASSES = (InlineClosureLikes, InlineOverloads, NopythonRewrites)
"""Kernels have no closures and no array expressions to fuse, and they leave inlining to LLVM."""


class _KernelLibrary(JITCodeLibrary):  # type: ignore[misc]
    def add_ir_module(self, module: Any) -> None:
        if module.name == "wrapper":  # It unpacks Python's arguments: long, and run once for each call.
            for function in _defined(module):
                function.attributes.add("noinline")
                function.attributes.add("optnone")
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _StepLibrary(_KernelLibrary):
    def _optimize_final_module(self) -> None:
        """Keep the code for callers to link, and leave LLVM none to generate."""
        self._shared_module = _with_linkage(self._final_module.clone(), "linkonce_odr")
        _with_linkage(self._final_module, "available_externally")


def _defined(module: Any) -> list[Any]:
    return [function for function in module.functions if not function.is_declaration]


def _with_linkage(module: Any, linkage: str) -> Any:
    for function in _defined(module):
        function.linkage = linkage
    return module


class LeanCompiler(Compiler):  # type: ignore[misc]
    """A ``pipeline_class`` for functions that do without Numba's runtime."""

    def define_pipelines(self) -> Any:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [named for named in pipeline.passes if named[0] not in _NEEDLESS_PASSES]
        pipeline.finalize()
        return [pipeline]

    def compile_extra(self, function: Any) -> Any:
        kind = _StepLibrary if self.state.flags.no_cpython_wrapper else _KernelLibrary
        self.state.library = kind(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)
