/** Views that outlive their rows, their queries and the names of their tables. */
@NullMarked
package dev.freshet.view.lasting;

import org.jspecify.annotations.NullMarked;
