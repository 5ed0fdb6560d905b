/** Views of every kind at run time: compiling, reading, refreshing and checking them, and the insert cascade. */
@NullMarked
package dev.freshet.view;

import org.jspecify.annotations.NullMarked;
