"""Functions as other compiled code calls them: LLVM code to link in, and nothing more.

Numba would optimise each function and make machine code for it, and then do both again in every
caller. Here only the function that Python calls pays for that, once, for all that it reaches.
"""

from typing import Any

from llvmlite import binding
from numba.core import compiler

from chicago_env.jit.tuned.cache import SourceKeyedCache
from chicago_env.jit.tuned.pipeline import LeanCompiler, LeanLibrary


class _Unfinished(LeanLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True


def _callable(context: Any, library: Any, *described: Any) -> Any:
    """A result for compiled callers. To them its entry point is just a key to find it by."""
    fields = dict(zip(("fndesc", "signature", "environment"), described, strict=True))
    return compiler.compile_result(
        target_context=context, library=library, entry_point=lambda: None, lifted=(), **fields
    )


class CalleeCompiler(LeanCompiler):
    library = _Unfinished

    def compile_extra(self, function: Any) -> Any:
        context = self.state.targetctx
        self.state.flags.no_compile = True
        made = super().compile_extra(function)
        made.library.finalize()
        result = _callable(context, made.library, made.fndesc, made.signature, made.environment)
        context.insert_user_function(result.entry_point, result.fndesc, [result.library])
        return result


class CalleeCache(SourceKeyedCache):
    @staticmethod
    def _reduce(result: Any) -> tuple[Any, ...]:
        result.fndesc.typemap = result.fndesc.calltypes = None
        bitcode = result.library._final_module.as_bitcode()
        return bitcode, result.fndesc, result.signature, result.environment

    @staticmethod
    def _restore(context: Any, bitcode: bytes, fndesc: Any, *described: Any) -> Any:
        library = _Unfinished(context.codegen(), fndesc.qualname)
        library._final_module = binding.parse_bitcode(bitcode)
        library._finalize_final_module()
        return _callable(context, library, fndesc, *described)
