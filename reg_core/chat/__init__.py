"""Asking a language model through OpenAI's chat API, which hosted services, llama.cpp, vLLM and Ollama all speak."""

from reg_core.chat.client import Chat
from reg_core.chat.failures import BadSetting
from reg_core.chat.replies import FileCache, Reply, Request, UnusableReplies
from reg_core.chat.servers import Server

__all__ = ["BadSetting", "Chat", "FileCache", "Reply", "Request", "Server", "UnusableReplies"]
