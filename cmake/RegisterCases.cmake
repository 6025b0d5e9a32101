# Read by ctest, for numparity_add_suite(). An id may hold ; [ ] \ and quotes, so it never passes
# through a CMake list.
cmake_policy(VERSION 3.22)

# Each case is a process of its own, so it needs reports of its own: parity.xml becomes
# parity.ID.HASH.xml. The hash tells apart ids that have the same letters and digits.
function(numparity_name_reports result flags id)
  string(MD5 hash "${id}")
  string(SUBSTRING "${hash}" 0 8 hash)
  string(REGEX REPLACE "[^A-Za-z0-9]+" "_" words "${id}")
  string(SUBSTRING "${words}" 0 100 words)
  set(report "--(junit|json|html|markdown)")
  set(previous "")
  set(named "")
  foreach(flag IN LISTS flags)
    set(word "${flag}")
    if((previous MATCHES "^${report}$" OR flag MATCHES "^${report}=")
        AND NOT flag MATCHES "(^|=)/dev/(null|stdout|stderr)$")
      string(REGEX MATCH "\\.[^./]+$" extension "${flag}")
      string(REGEX REPLACE "\\.[^./]+$" "" word "${flag}")
      string(APPEND word ".${words}.${hash}${extension}")
    endif()
    string(REPLACE ";" "\\;" word "${word}")
    list(APPEND named "${word}")
    set(previous "${flag}")
  endforeach()
  set(${result} "${named}" PARENT_SCOPE)
endfunction()

function(numparity_register_cases target program prefix folder flags labels properties)
  execute_process(COMMAND "${program}" --list --verbose ${flags} WORKING_DIRECTORY "${folder}"
    OUTPUT_VARIABLE lines RESULT_VARIABLE status ERROR_QUIET TIMEOUT 120)
  list(APPEND labels ${target})
  if(NOT status EQUAL 0 OR NOT lines MATCHES "\n$")
    # This shows why. It fails whatever happens then, and it has the labels that ctest -L may ask for.
    add_test("${prefix}${target}/cannot-list-cases" "${program}" --list ${flags})
    set_tests_properties("${prefix}${target}/cannot-list-cases" PROPERTIES
      WORKING_DIRECTORY "${folder}" LABELS "${labels}" FAIL_REGULAR_EXPRESSION ".*")
    return()
  endif()

  # A run that skips everything exits 2, like any other without a verdict. The totals tell them
  # apart, and nothing that a case prints can come after them.
  set(skipped "(^|\n)0 passed, 0 failed, 0 errors, 1 skipped[^\n]*\n$")
  while(lines MATCHES "^([^\t\n]+)\t?([^\n]*)\n(.*)$")
    set(id "${CMAKE_MATCH_1}")
    set(lines "${CMAKE_MATCH_3}")
    string(REGEX MATCHALL "[^,; ]+" tags "${CMAKE_MATCH_2}")
    list(APPEND tags ${labels})
    numparity_name_reports(own_flags "${flags}" "${prefix}${id}")
    add_test("${prefix}${id}" "${program}" --filter "${id}" ${own_flags})
    set_tests_properties("${prefix}${id}" PROPERTIES WORKING_DIRECTORY "${folder}" LABELS "${tags}"
      SKIP_REGULAR_EXPRESSION "${skipped}" ${properties})
  endwhile()
endfunction()
