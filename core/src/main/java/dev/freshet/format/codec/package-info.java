/** Encodes and decodes single values and rows, for readers and writers alike. */
@NullMarked
package dev.freshet.format.codec;

import org.jspecify.annotations.NullMarked;
