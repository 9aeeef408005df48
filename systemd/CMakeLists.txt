# All that is installed besides the programs, and the Debian package.
set(conf ${PROJECT_SOURCE_DIR}/conf)
set(docs ${PROJECT_SOURCE_DIR}/docs)

# systemd looks in lib/, whatever the architecture.
install(FILES sidestep.service sidestep.socket sidestep-blocking@.service sidestep-worker@.service
        DESTINATION lib/systemd/system)
install(FILES sysusers.conf DESTINATION lib/sysusers.d RENAME sidestep.conf)
install(DIRECTORY ${conf}/ DESTINATION ${CMAKE_INSTALL_DATADIR}/sidestep PATTERN *.sh EXCLUDE)
install(PROGRAMS ${conf}/certbot-hook.sh DESTINATION ${CMAKE_INSTALL_DATADIR}/sidestep)
install(DIRECTORY ${docs}/ DESTINATION ${CMAKE_INSTALL_DOCDIR} PATTERN *.1 EXCLUDE)
install(FILES ${docs}/sidestep.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

# Only the package writes to /etc, since only dpkg would keep the operator's changes there.
install(FILES ${conf}/sidestep.yaml DESTINATION /etc/sidestep COMPONENT etc EXCLUDE_FROM_ALL)
install(FILES debian/logrotate DESTINATION /etc/logrotate.d RENAME sidestep
        COMPONENT etc EXCLUDE_FROM_ALL)
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} sidestep ALL /
                                 ${PROJECT_BINARY_DIR} sidestep etc /)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The sidestep project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "load balancer that steers requests around blocked backends")
set(CPACK_PACKAGE_DESCRIPTION "A reverse proxy for event-loop servers such as Node. It notices frozen
backends, learns which requests block them, and sends the rest elsewhere.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION httpd)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "init-system-helpers, systemd | systemd-sysusers")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ca-certificates, logrotate")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA conffiles postinst prerm postrm)
list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/debian/)
include(CPack)
