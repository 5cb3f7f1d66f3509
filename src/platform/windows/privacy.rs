//! An access list that names the user alone. A folder's is inherited by all that is made in it.

#![expect(unsafe_code, reason = "access lists have no safe binding that is kept up")]

use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::{FromRawHandle, OwnedHandle};
use std::path::{Path, PathBuf};
use std::ptr::{null, null_mut};
use std::{io, slice};

use windows_sys::Win32::Foundation::LocalFree;
use windows_sys::Win32::Security::Authorization::{
    ConvertSidToStringSidW, ConvertStringSecurityDescriptorToSecurityDescriptorW,
    GetNamedSecurityInfoW, SDDL_REVISION_1, SE_FILE_OBJECT, SetNamedSecurityInfoW,
};
use windows_sys::Win32::Security::{
    ACCESS_ALLOWED_ACE, ACL, DACL_SECURITY_INFORMATION, GetAce, GetSecurityDescriptorDacl,
    GetTokenInformation, OWNER_SECURITY_INFORMATION, PROTECTED_DACL_SECURITY_INFORMATION, PSID,
    SetFileSecurityW, TOKEN_QUERY, TOKEN_USER, TokenUser,
};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, OpenProcessToken};

use super::process::checked;

/// They own what an elevated user makes.
const ADMINISTRATORS: &str = "S-1-5-32-544";
const SYSTEM: &str = "S-1-5-18";
const ALLOWS: u8 = 0;
/// The list, with nothing inherited from the folder above.
const OWN_LIST: u32 = DACL_SECURITY_INFORMATION | PROTECTED_DACL_SECURITY_INFORMATION;

/// Memory that Windows has allocated for us.
struct Allocated(*mut std::ffi::c_void);

impl Drop for Allocated {
    fn drop(&mut self) {
        // SAFETY: it came from a call that documents `LocalFree`, or is null.
        unsafe { LocalFree(self.0) };
    }
}

/// Of something new, before anything is written there.
pub fn make_private(path: &Path) -> io::Result<()> {
    let (descriptor, path) = (private_descriptor(path)?, wide_path(path)?);
    // SAFETY: the path ends in a zero, and the descriptor is valid.
    checked(unsafe { SetFileSecurityW(path.as_ptr(), OWN_LIST, descriptor.0) })
}

fn private_descriptor(path: &Path) -> io::Result<Allocated> {
    let inheritance = if path.is_dir() { "OICI" } else { "" };
    let wanted = wide(format!("D:P(A;{inheritance};FA;;;{})", user()?));
    let mut descriptor = Allocated(null_mut());
    // SAFETY: the text ends in a zero.
    checked(unsafe {
        ConvertStringSecurityDescriptorToSecurityDescriptorW(
            wanted.as_ptr(),
            SDDL_REVISION_1,
            &mut descriptor.0,
            null_mut(),
        )
    })?;
    Ok(descriptor)
}

pub fn is_own(path: &Path) -> io::Result<bool> {
    let owner = Access::of(path)?.owner;
    Ok(owner == user()? || owner == ADMINISTRATORS)
}

pub struct Exposed {
    pub path: PathBuf,
}

impl Exposed {
    /// Only the root is looked at, since the rest inherits its list. The system can read any file.
    pub fn under(root: &Path, _: impl Fn(&Path) -> bool) -> Vec<Self> {
        let is_private = || {
            let (user, allowed) = (user().ok()?, Access::of(root).ok()?.allowed?);
            Some(allowed.iter().all(|it| *it == user || it == SYSTEM))
        };
        Vec::from_iter((is_private() != Some(true)).then(|| Self { path: root.to_owned() }))
    }

    /// Unlike [`make_private`], this reaches what is in it already.
    pub fn protect(&self) -> io::Result<()> {
        let (descriptor, path) = (private_descriptor(&self.path)?, wide_path(&self.path)?);
        let (mut list, mut is_present, mut is_default) = (null_mut(), 0, 0);
        // SAFETY: the path ends in a zero, and the list lies in the descriptor, which outlives it.
        status(unsafe {
            checked(GetSecurityDescriptorDacl(
                descriptor.0,
                &mut is_present,
                &mut list,
                &mut is_default,
            ))?;
            SetNamedSecurityInfoW(
                path.as_ptr(),
                SE_FILE_OBJECT,
                OWN_LIST,
                null_mut(),
                null_mut(),
                list,
                null(),
            )
        })
    }
}

/// Security identifiers, as text.
struct Access {
    owner: String,
    /// `None` without a list, which lets everyone in.
    allowed: Option<Vec<String>>,
}

impl Access {
    fn of(path: &Path) -> io::Result<Self> {
        let (path, mut descriptor) = (wide_path(path)?, Allocated(null_mut()));
        let (mut owner, mut list): (PSID, *mut ACL) = (null_mut(), null_mut());
        let parts = OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION;
        // SAFETY: the owner, the list and its entries lie in the descriptor, which outlives them.
        // An entry's identifier is read only if its header says that it is of that kind.
        unsafe {
            status(GetNamedSecurityInfoW(
                path.as_ptr(),
                SE_FILE_OBJECT,
                parts,
                &mut owner,
                null_mut(),
                &mut list,
                null_mut(),
                &mut descriptor.0,
            ))?;
            let mut allowed = Vec::new();
            for at in 0..list.as_ref().map_or(0, |list| list.AceCount) {
                let mut entry = null_mut();
                checked(GetAce(list, at.into(), &mut entry))?;
                let entry = entry.cast::<ACCESS_ALLOWED_ACE>();
                if (*entry).Header.AceType == ALLOWS {
                    allowed.push(text_of((&raw mut (*entry).SidStart).cast())?);
                }
            }
            Ok(Self { owner: text_of(owner)?, allowed: (!list.is_null()).then_some(allowed) })
        }
    }
}

fn user() -> io::Result<String> {
    // Aligned for its pointer, with room for the longest identifier.
    let (mut token, mut answer, mut length) = (null_mut(), [0_u64; 32], 0);
    // SAFETY: the buffer's true size is given, and it outlives the identifier that lies in it.
    unsafe {
        checked(OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &mut token))?;
        let _closed_on_return = OwnedHandle::from_raw_handle(token);
        let size = size_of_val(&answer) as u32;
        checked(GetTokenInformation(
            token,
            TokenUser,
            answer.as_mut_ptr().cast(),
            size,
            &mut length,
        ))?;
        text_of((*answer.as_ptr().cast::<TOKEN_USER>()).User.Sid)
    }
}

/// # Safety
///
/// `identifier` must point to a valid one.
unsafe fn text_of(identifier: PSID) -> io::Result<String> {
    let mut text = null_mut();
    // SAFETY: on success the text ends in a zero, and is ours to free.
    unsafe {
        checked(ConvertSidToStringSidW(identifier, &mut text))?;
        let _freed_on_return = Allocated(text.cast());
        let length = (0..).take_while(|&at| *text.add(at) != 0).count();
        Ok(String::from_utf16_lossy(slice::from_raw_parts(text, length)))
    }
}

/// In the form that may be longer than 260 characters.
fn wide_path(path: &Path) -> io::Result<Vec<u16>> {
    path.canonicalize().map(wide)
}

fn wide(text: impl AsRef<std::ffi::OsStr>) -> Vec<u16> {
    text.as_ref().encode_wide().chain([0]).collect()
}

fn status(code: u32) -> io::Result<()> {
    if code == 0 { Ok(()) } else { Err(io::Error::from_raw_os_error(code.cast_signed())) }
}
