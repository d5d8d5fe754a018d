package dev.rubato.internal.copy;

abstract class Shortcut {}
