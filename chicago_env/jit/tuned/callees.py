"""Functions as other compiled code calls them: LLVM code to link in, and nothing more.

Numba would optimise each function and make machine code for it, and then do both again in every
caller. Here only the function that Python calls pays for that, once, for all that it reaches.
"""

from typing import Any

from llvmlite import binding
from numba.core import codegen, compiler

from chicago_env.jit.tuned.cache import SourceKeyedCache


class _Unfinished(codegen.JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True


def _callable(target_context: Any, library: Any, fndesc: Any, signature: Any) -> Any:
    """A result for compiled callers. To them its entry point is just a key to find it by."""
    return compiler.compile_result(
        target_context=target_context,
        entry_point=lambda: None,
        library=library,
        fndesc=fndesc,
        signature=signature,
        objectmode=False,
        lifted=(),
    )


class CalleeCompiler(compiler.Compiler):
    def compile_extra(self, function: Any) -> Any:
        context = self.state.targetctx
        self.state.library = _Unfinished(context.codegen(), function.__qualname__)
        self.state.flags.no_compile = True
        made = super().compile_extra(function)
        made.library.finalize()
        result = _callable(context, made.library, made.fndesc, made.signature)
        context.insert_user_function(result.entry_point, result.fndesc, [result.library])
        return result


class CalleeCache(SourceKeyedCache):
    @staticmethod
    def _reduce(result: Any) -> tuple[Any, ...]:
        result.fndesc.typemap = result.fndesc.calltypes = None
        return result.library._final_module.as_bitcode(), result.fndesc, result.signature

    @staticmethod
    def _restore(target_context: Any, bitcode: bytes, fndesc: Any, signature: Any) -> Any:
        library = _Unfinished(target_context.codegen(), fndesc.qualname)
        library._final_module = binding.parse_bitcode(bitcode)
        library._finalize_final_module()
        return _callable(target_context, library, fndesc, signature)
