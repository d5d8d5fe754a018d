/**
 * Actor programs, one to a class, with the version for each library side by side. The methods are
 * named {@code handlers} and {@code blocking} for the two forms of Ractor, {@code pekko} and {@code
 * kotlin}. Each call starts its own actors, and checks its result.
 *
 * <p>Ten are shapes from the Savina suite (Imam and Sarkar, 2014), in which the number of actors
 * grows in step with the size. Pekko's typed actors keep their state in fields and switch on the
 * message, which spares them a new behaviour for each message, and a builder's search.
 */
package dev.rubato.jmh.actors;
