/** Freshet's Java API: {@link dev.freshet.Freshet}, {@link dev.freshet.Session} and {@link dev.freshet.Result}. */
@NullMarked
package dev.freshet;

import org.jspecify.annotations.NullMarked;
