"""Numba's compiler, without the steps that this project's code has no use for."""

import functools
from typing import Any

from numba.core import codegen, compiler, compiler_machinery, types

# They serve `with` blocks, inner functions, comprehensions, fused array expressions,
# `literal_unroll` and reports. Each would walk the whole function.
_UNUSED_PASSES = {
    *("with_lifting", "inline_closure_likes", "make_function_op_code_to_jit_function"),
    *("inline_inlinables", "literal_unroll", "LiteralPropagation", "nopython_rewrites"),
    *("annotate_types", "dump_parfor_diagnostics"),
}
_Function: Any = types.Function
_resolve = _Function.get_call_type
_resolve_once = functools.cache(lambda *call: _resolve(*call, {}))


def _call_type(function: Any, context: Any, args: Any, kws: Any) -> Any:
    """Numba would try all versions of an operator or a built-in again at each of its uses."""
    if kws or getattr(function.typing_key, "__module__", "") not in ("_operator", "builtins"):
        return _resolve(function, context, args, kws)
    return _resolve_once(function, context, tuple(args))


class _Passes(compiler_machinery.PassManager):
    def run(self, state: Any) -> None:
        # Numba compiles on one thread at a time, so no other library's code is affected.
        before, _Function.get_call_type = _Function.get_call_type, _call_type
        try:
            super().run(state)
        finally:
            _Function.get_call_type = before

    def _runPass(self, _index: int, step: Any, state: Any) -> None:
        step.analysis = self._analysis
        step.run_pass(state)  # without the timers, events and self-checks around it


class LeanLibrary(codegen.JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        """Numba would build a pass manager for each mere declaration too."""
        module.data_layout = self._codegen._data_layout
        for function in (one for one in module.functions if not one.is_declaration):
            passes, builder = self._codegen._function_pass_manager()
            passes.run(function, builder)


class _ColdLibrary(LeanLibrary):
    def _optimize_final_module(self) -> None:
        """Each function has been optimised alone. This only inlines the `@inlined` ones."""
        passes, builder = self._codegen._module_pass_manager(opt=0)
        passes.run(self._final_module, builder)


class LeanCompiler(compiler.Compiler):
    library: Any = LeanLibrary

    def define_pipelines(self) -> list[Any]:
        state, (usual,), lean = self.state, super().define_pipelines(), _Passes("nopython")
        state.library = self.library(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        lean.passes = [step for step in usual.passes if step[0].name() not in _UNUSED_PASSES]
        lean.finalize()
        return [lean]


class ColdCompiler(LeanCompiler):
    library = _ColdLibrary
