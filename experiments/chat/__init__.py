"""The language models that the operator offers. Systems and judges both reach them through `chat_for`."""

from experiments.chat.servers import Plan, chat_for, find_server, forget_replies, offered_servers, plan_of

__all__ = ["Plan", "chat_for", "find_server", "forget_replies", "offered_servers", "plan_of"]
