#pragma once

#include <boost/intrusive/list.hpp>

namespace sidestep::base {

// Lets an object stand in one List<_, Tag> at no allocation. It leaves the list when destroyed.
template <typename Tag>
using Link =
    boost::intrusive::list_base_hook<boost::intrusive::tag<Tag>,
                                     boost::intrusive::link_mode<boost::intrusive::auto_unlink>>;

template <typename T, typename Tag = T>
using List = boost::intrusive::list<T, boost::intrusive::base_hook<Link<Tag>>,
                                    boost::intrusive::constant_time_size<false>>;

}  // namespace sidestep::base
