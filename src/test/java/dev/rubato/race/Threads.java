package dev.rubato.race;
